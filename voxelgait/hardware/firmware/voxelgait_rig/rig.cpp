#include "rig.h"

const char NAME_AND_VERSION[] = "voxelgait 1";
const char* const ACCEPTED = nullptr;
const uint16_t QUIET_MS = 750, BEACON_MS = 500, MAX_LIMIT_MS = 60000;
const uint32_t SHORTEST_PERIOD_US = 10000, LONGEST_PERIOD_US = 600000000;
const uint8_t MOST_NUMBERS = 7;

const Rig::Command Rig::COMMANDS[] = {
    {"STOP", 0, &Rig::stop},        {"STATUS", 0, &Rig::status},  {"HELLO", 0, &Rig::hello},
    {"SETUP", 7, &Rig::beginSetup}, {"PIN", 4, &Rig::addPins},    {"SAVE", 1, &Rig::saveSetup},
    {"GAIT", 2, &Rig::beginGait},   {"PULSE", 3, &Rig::addPulse}, {"PLAY", 2, &Rig::play},
    {"OPEN", 2, &Rig::open},        {"CLOSE", 1, &Rig::close},    {"RANGE", 1, &Rig::range},
    {"STEPS", 2, &Rig::beginSteps}, {"STEP", 2, &Rig::addStep},
};

static bool within(uint32_t value, uint32_t low, uint32_t high) { return low <= value && value <= high; }

void Rig::begin() {
  wiring.load();
  valves.begin();
  ranger.begin();
  link.begin();
}

// What must be on time comes first, and what is said about it after.
void Rig::tick() {
  now++;
  const bool ranged = ranger.tick(now);
  valves.tick();
  if (silentMs < QUIET_MS && ++silentMs == QUIET_MS) {
    makeSafe("QUIET");
    dropUploads();
  }
  if (player.tick()) makeSafe("DONE");
  for (uint8_t i = 0; manual && i < wiring.valveCount; i++) {
    if (valves.isFilling(i) && valves.msSinceSwitch(i) >= manualMs[i]) bitClear(manual, i);
  }
  driveValves();

  if (ranged) {
    Line event;
    event << "! RANGE" << ranger.pingedAt;
    link.send(ranger.echoUs ? event << ranger.echoUs : event << "NONE");
  }
  beaconWaitMs -= beaconWaitMs > 0;
  if ((silentMs == QUIET_MS || !greeted) && !beaconWaitMs) {
    beaconWaitMs = BEACON_MS;
    link.send(Line() << "! READY" << NAME_AND_VERSION);
  }
}

void Rig::communicate() {
  Text line;
  if (link.receive(line)) answer(line);
  link.transmit();
}

void Rig::driveValves() {
  const uint32_t before = valves.mask();
  valves.drive(player.isPlaying() ? player.inflating() : manual, inUse());
  if (valves.mask() != before) link.send(Line() << "! VALVES" << now << valves.mask());
}

void Rig::makeSafe(const char* reason) {
  if (!inUse()) return;
  player.stop();
  manual = 0;
  stoppedBy = reason;
  driveValves();
  link.send(Line() << "! SAFE" << now << reason);
}

void Rig::dropUploads() { valvesExpected = pulsesExpected = 0; }

void Rig::answer(Text line) {
  uint16_t checksum;
  uint32_t sequence;
  if (line.size > MAX_LINE) return link.send(Line() << "0 ERR LONG");
  // These two can only make the rig safer, so they need no number and no checksum.
  if (line.isInAnyCase("STOP")) return execute(0, {"STOP", 4});
  if (line.isInAnyCase("HELLO")) return execute(0, {"HELLO", 5});
  if (!line.takeChecksum(checksum)) return link.send(Line() << "0 ERR CHECKSUM");
  if (!line.takeNumber(sequence) || !within(sequence, 1, UINT16_MAX) || !line.takeSpace() || !line.size) {
    return link.send(Line() << "0 ERR SYNTAX");
  }
  silentMs = 0;
  // The same line again means that our reply was lost: it must not be acted on twice.
  const bool isRetry = sequence == lastSequence && checksum == lastChecksum;
  if (isRetry && !line.is("STOP") && !line.is("HELLO") && !line.is("STATUS")) return link.send(lastReply);
  execute(sequence, line);
  lastSequence = sequence;
  lastChecksum = checksum;
  lastReply = reply;
}

void Rig::execute(uint16_t sequence, Text text) {
  command = text;
  reply = Line() << sequence << "OK";
  if (const Refusal refusal = dispatch(text)) reply = Line() << sequence << "ERR" << refusal;
  link.send(reply);
}

Rig::Refusal Rig::dispatch(Text text) {
  const Text verb = text.takeWord();
  for (const Command& known : COMMANDS) {
    if (!verb.is(known.verb)) continue;
    uint32_t numbers[MOST_NUMBERS];
    for (uint8_t i = 0; i < known.numberCount; i++) {
      if (!text.takeSpace() || !text.takeNumber(numbers[i])) return "SYNTAX";
    }
    if (text.size) return "SYNTAX";
    // This is how a host learns of a reset that it did not see.
    if (!greeted && !verb.is("HELLO") && !verb.is("STOP")) return "HELLO";
    return (this->*known.run)(numbers);
  }
  return "VERB";
}

// A new host never inherits a running gait.
Rig::Refusal Rig::hello(const uint32_t* numbers) {
  greeted = true;
  ranger.intervalMs = 0;
  reply << NAME_AND_VERSION << MAX_VALVES;
  return stop(numbers);
}

Rig::Refusal Rig::stop(const uint32_t*) {
  makeSafe("STOP");
  dropUploads();
  return ACCEPTED;
}

Rig::Refusal Rig::status(const uint32_t*) {
  reply << now << valves.mask() << (player.isPlaying() ? "PLAY" : manual ? "MANUAL" : "IDLE") << stoppedBy;
  wiring.valveCount ? reply << wiring.digest : reply << "NONE";
  return ACCEPTED;
}

Rig::Refusal Rig::beginSetup(const uint32_t* numbers) {
  const uint32_t count = numbers[0], longest = numbers[1], rest = numbers[2];
  const uint32_t pump = numbers[3], pumpActiveLow = numbers[4], trigger = numbers[5], echo = numbers[6];
  valvesExpected = 0;
  if (!within(count, 1, MAX_VALVES) || pumpActiveLow > 1) return "VALUE";
  if (!within(longest, 1, MAX_LIMIT_MS) || !within(rest, 1, MAX_LIMIT_MS)) return "VALUE";
  if (trigger == NO_PIN ? echo != NO_PIN : !Ranger::canTime(echo)) return "PIN";
  wiringDraft = Wiring();
  if (!wiringDraft.isFree(pump)) return "PIN";
  wiringDraft.pumpPin = pump;
  if (!wiringDraft.isFree(trigger)) return "PIN";
  wiringDraft.triggerPin = trigger;
  if (!wiringDraft.isFree(echo)) return "PIN";
  wiringDraft.echoPin = echo;
  wiringDraft.pumpActiveLow = pumpActiveLow;
  wiringDraft.longestMs = longest;
  wiringDraft.restMs = rest;
  wiringDraft.digest = digestWithCommand(CRC_START);
  valvesExpected = count;
  return ACCEPTED;
}

Rig::Refusal Rig::addPins(const uint32_t* numbers) {
  const uint32_t number = numbers[0], fill = numbers[1], empty = numbers[2], activeLow = numbers[3];
  if (number != wiringDraft.valveCount + 1u || number > valvesExpected) return "UPLOAD";
  if (activeLow > 1) return "VALUE";
  if (fill == NO_PIN || fill == empty || !wiringDraft.isFree(fill) || !wiringDraft.isFree(empty)) return "PIN";
  wiringDraft.valves[wiringDraft.valveCount++] = {uint8_t(fill), uint8_t(empty), bool(activeLow)};
  wiringDraft.digest = digestWithCommand(wiringDraft.digest);
  return ACCEPTED;
}

Rig::Refusal Rig::saveSetup(const uint32_t* numbers) {
  if (inUse()) return "BUSY";
  const bool whole = valvesExpected && wiringDraft.valveCount == valvesExpected;
  valvesExpected = 0;
  if (!whole || numbers[0] != wiringDraft.digest) return "UPLOAD";
  dropUploads();  // a gait was checked against the old limits
  valves.end();
  ranger.end();
  wiring = wiringDraft;
  valves.begin();
  ranger.begin();
  wiring.save();
  return ACCEPTED;
}

Rig::Refusal Rig::beginGait(const uint32_t* numbers) {
  const uint32_t period = numbers[0], pulses = numbers[1];
  pulsesExpected = 0;
  if (const Refusal refusal = checkValve(pulses)) return refusal;
  if (!within(period, SHORTEST_PERIOD_US, LONGEST_PERIOD_US)) return "VALUE";
  gaitDraft = Gait();
  gaitDraft.periodUs = period;
  valvesInDraft = pulsesReceived = stepsExpected = 0;
  pulsesExpected = pulses;
  gaitDigest = digestWithCommand(CRC_START);
  return ACCEPTED;
}

Rig::Refusal Rig::addPulse(const uint32_t* numbers) {
  const uint32_t number = numbers[0], start = numbers[1], length = numbers[2];
  if (const Refusal refusal = checkValve(number)) return refusal;
  if (pulsesReceived >= pulsesExpected || bitRead(valvesInDraft, number - 1)) return "UPLOAD";
  if (start >= gaitDraft.periodUs) return "VALUE";
  if (length > 1000ul * wiring.longestMs) return "LIMIT";
  if (length && length + 1000ul * wiring.restMs > gaitDraft.periodUs) return "LIMIT";
  gaitDraft.pulses[number - 1] = {start, length};
  bitSet(valvesInDraft, number - 1);
  pulsesReceived++;
  gaitDigest = digestWithCommand(gaitDigest);
  return ACCEPTED;
}

Rig::Refusal Rig::beginSteps(const uint32_t* numbers) {
  const uint32_t count = numbers[0], until = numbers[1];
  if (!pulsesExpected || pulsesReceived != pulsesExpected || stepsExpected) return "UPLOAD";
  if (player.followsTimeline()) return "BUSY";
  if (!within(count, 1, MAX_STEPS) || !until) return "VALUE";
  timeline.count = 0;
  timeline.untilMs = until;
  stepsExpected = count;
  gaitDigest = digestWithCommand(gaitDigest);
  return ACCEPTED;
}

Rig::Refusal Rig::addStep(const uint32_t* numbers) {
  const uint32_t time = numbers[0], mask = numbers[1];
  if (!pulsesExpected || timeline.count >= stepsExpected) return "UPLOAD";
  if (timeline.count && time <= timeline.steps[timeline.count - 1].timeMs) return "VALUE";
  if (time >= timeline.untilMs || mask >> wiring.valveCount) return "VALUE";
  timeline.steps[timeline.count++] = {time, mask};
  gaitDigest = digestWithCommand(gaitDigest);
  return ACCEPTED;
}

// The gait waits until every cube has rested, so that its first cycle is like any other.
Rig::Refusal Rig::play(const uint32_t* numbers) {
  const uint32_t cycles = numbers[0], digest = numbers[1];
  if (!wiring.valveCount) return "SETUP";
  if (!within(cycles, 1, UINT16_MAX)) return "VALUE";
  const bool whole = pulsesExpected && pulsesReceived == pulsesExpected;
  pulsesExpected = 0;
  if (!whole || (stepsExpected && timeline.count != stepsExpected) || digest != gaitDigest) return "UPLOAD";
  uint16_t waitMs = 1;
  for (uint8_t i = 0; i < wiring.valveCount; i++) {
    waitMs = max(waitMs, valves.isFilling(i) ? wiring.restMs : valves.restLeft(i));
  }
  manual = 0;
  player.start(gaitDraft, stepsExpected ? &timeline : nullptr, wiring.valveCount, cycles, waitMs);
  driveValves();
  reply << now + waitMs;
  return ACCEPTED;
}

Rig::Refusal Rig::open(const uint32_t* numbers) {
  const uint32_t number = numbers[0], ms = numbers[1];
  if (const Refusal refusal = checkValve(number)) return refusal;
  if (player.isPlaying()) return "BUSY";
  if (!ms) return "VALUE";
  if (ms > wiring.longestMs) return "LIMIT";
  if (valves.isFilling(number - 1) || valves.restLeft(number - 1)) return "REST";
  manualMs[number - 1] = ms;
  bitSet(manual, number - 1);
  driveValves();
  return ACCEPTED;
}

Rig::Refusal Rig::close(const uint32_t* numbers) {
  if (const Refusal refusal = checkValve(numbers[0])) return refusal;
  if (player.isPlaying()) return "BUSY";
  bitClear(manual, numbers[0] - 1);
  driveValves();
  return ACCEPTED;
}

Rig::Refusal Rig::range(const uint32_t* numbers) {
  const uint32_t interval = numbers[0];
  if (wiring.echoPin == NO_PIN) return "SETUP";
  if (interval && !within(interval, Ranger::SHORTEST_INTERVAL_MS, MAX_LIMIT_MS)) return "VALUE";
  ranger.intervalMs = interval;
  return ACCEPTED;
}

Rig::Refusal Rig::checkValve(uint32_t number) const {
  if (!wiring.valveCount) return "SETUP";
  return within(number, 1, wiring.valveCount) ? ACCEPTED : "VALUE";
}

uint16_t Rig::digestWithCommand(uint16_t digest) const {
  return crc16("\n", 1, crc16(command.start, command.size, digest));
}
