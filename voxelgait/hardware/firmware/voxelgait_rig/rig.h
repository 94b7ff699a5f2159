// The rig as a whole: what happens every millisecond, and what each command does.
#pragma once

#include "gait.h"
#include "link.h"
#include "ranger.h"
#include "valves.h"
#include "wiring.h"

class Rig {
 public:
  Ranger ranger{wiring};

  void begin();
  void tick();
  void communicate();

 private:
  // A command gives the word that follows ERR, or ACCEPTED.
  typedef const char* Refusal;
  struct Command {
    const char* verb;
    uint8_t numberCount;
    Refusal (Rig::*run)(const uint32_t* numbers);
  };
  static const Command COMMANDS[];

  void answer(Text line);
  void execute(uint16_t sequence, Text text);
  Refusal dispatch(Text text);
  Refusal hello(const uint32_t*), stop(const uint32_t*), status(const uint32_t*);
  Refusal beginSetup(const uint32_t*), addPins(const uint32_t*), saveSetup(const uint32_t*);
  Refusal beginGait(const uint32_t*), addPulse(const uint32_t*), play(const uint32_t*);
  Refusal beginSteps(const uint32_t*), addStep(const uint32_t*);
  Refusal open(const uint32_t*), close(const uint32_t*), range(const uint32_t*);

  Refusal checkValve(uint32_t number) const;
  uint16_t digestWithCommand(uint16_t digest) const;
  bool inUse() const { return player.isPlaying() || manual; }
  void driveValves();
  void makeSafe(const char* reason);
  void dropUploads();

  Wiring wiring;
  Link link;
  Valves valves{wiring};
  Player player;

  // Milliseconds. It wraps 3 s after every start, so that a mistake about that cannot hide for 49 days.
  uint32_t now = -3000;
  uint16_t silentMs = 0, beaconWaitMs = 0;
  bool greeted = false;
  const char* stoppedBy = "BOOT";

  uint32_t manual = 0;  // the valves that OPEN holds open
  uint16_t manualMs[MAX_VALVES];

  // Uploads are put together here, out of the valves' reach. While none is under way, none is expected.
  Wiring wiringDraft;
  uint8_t valvesExpected = 0;
  Gait gaitDraft;
  uint32_t valvesInDraft;
  uint8_t pulsesExpected = 0, pulsesReceived = 0;
  uint16_t gaitDigest;
  Timeline timeline;  // there is no room for a second, so none is taken while this one plays
  uint16_t stepsExpected = 0;

  Text command;
  Line reply, lastReply;
  uint16_t lastSequence = 0, lastChecksum;
};
