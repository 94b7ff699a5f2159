// A gait, and the playing of it. It counts ticks and never reads the clock, which may therefore wrap.
#pragma once

#include "wiring.h"

struct Pulse {
  uint32_t startUs, lengthUs;
};

// Times are in microseconds so that a period of, say, a third of a second does not drift.
struct Gait {
  uint32_t periodUs;
  Pulse pulses[MAX_VALVES];
};

// From its time on, a step's valves inflate. The steps take the place of the gait until `untilMs`.
const uint16_t MAX_STEPS = 400;

struct Timeline {
  struct Step {
    uint32_t timeMs, mask;
  };
  Step steps[MAX_STEPS];
  uint16_t count;
  uint32_t untilMs;
};

class Player {
 public:
  void start(const Gait& next, const Timeline* opening, uint8_t valves, uint16_t cycles, uint16_t afterMs) {
    gait = next;
    timeline = opening;
    elapsedMs = stepMask = nextStep = 0;
    valveCount = valves;
    cyclesLeft = cycles;
    waitMs = afterMs;
    positionUs = mask = 0;
  }

  void stop() { cyclesLeft = 0; }
  bool isPlaying() const { return cyclesLeft; }
  bool followsTimeline() const { return cyclesLeft && timeline; }
  uint32_t inflating() const { return timeline ? stepMask : mask; }

  // True on the tick that ends the last cycle. The caller then stops it.
  bool tick() {
    if (!cyclesLeft) return false;
    if (waitMs) {
      if (--waitMs) return false;
      passEdge();
      passStep();
      return false;
    }
    positionUs += 1000;
    if (positionUs >= gait.periodUs) {
      if (cyclesLeft == 1) return true;
      cyclesLeft--;
      positionUs -= gait.periodUs;
      nextEdgeUs = 0;
    }
    if (positionUs >= nextEdgeUs) passEdge();
    elapsedMs++;
    passStep();
    return false;
  }

 private:
  // Finds what inflates now, and when that next changes.
  void passEdge() {
    uint32_t bit = 1, soonest = gait.periodUs;
    mask = 0;
    for (const Pulse* pulse = gait.pulses; pulse < gait.pulses + valveCount; pulse++, bit <<= 1) {
      uint32_t sinceStart = positionUs - pulse->startUs;
      if (positionUs < pulse->startUs) sinceStart += gait.periodUs;
      const bool on = sinceStart < pulse->lengthUs;
      const uint32_t untilEdge = (on ? pulse->lengthUs : gait.periodUs) - sinceStart;
      if (on) mask |= bit;
      if (untilEdge < soonest) soonest = untilEdge;
    }
    nextEdgeUs = positionUs + soonest;
  }

  // No two steps have the same time, so a tick passes at most one.
  void passStep() {
    if (!timeline) return;
    if (nextStep < timeline->count && elapsedMs >= timeline->steps[nextStep].timeMs) {
      stepMask = timeline->steps[nextStep++].mask;
    }
    if (elapsedMs >= timeline->untilMs) timeline = nullptr;
  }

  Gait gait;
  const Timeline* timeline;
  uint16_t nextStep;
  uint32_t elapsedMs, stepMask;
  uint8_t valveCount;
  uint16_t cyclesLeft = 0, waitMs;
  uint32_t positionUs, nextEdgeUs, mask;
};
