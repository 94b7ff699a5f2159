// A Mega 2560 in simavr, with its serial port on a pty and an HC-SR04 on pins 48 (Trig) and 50 (Echo).
// Arguments: the sketch's ELF file, and optionally a bootloader as raw bytes, where every reset then starts.
//
// Reads on standard input, and answers each with "done TIME":
//   run MS    advance that far, then wait        echo US   the sensor's pulse; 0 is no sensor
//   free 0    advance at the wall clock's pace   reset 0   pull the reset pin
//   hang 0    trap the program in a loop
// Writes "pty PATH" once, and "port TIME LETTER DDR PORT" whenever pins change. Times are in cycles.

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <simavr/sim_time.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { CYCLES_PER_MS = 16000, ECHO_BIT = 3, TRIGGER_BIT = 1, BURST_US = 460, TRAP_ADDRESS = 0x10000 };
enum { BOOT_ADDRESS = 0x3E000, BOOT_BYTES = 0x2000 };  // as the Mega's fuses set them
static const char PORTS[] = "ABCDEFGHJKL";

static avr_t *avr;
static int pty, uart_full, pins_changed, echo_level;
static long echo_us;
static unsigned long long now;

static avr_irq_t *port_irq(char port, int irq) { return avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(port), irq); }
static avr_irq_t *uart_irq(int irq) { return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), irq); }

static void on_byte(avr_irq_t *irq, uint32_t value, void *unused) {
  char byte = value;
  if (write(pty, &byte, 1) < 0) return;  // nobody is reading, as with a real port
}

static void on_flow(avr_irq_t *irq, uint32_t value, void *full) { uart_full = full != NULL; }
static void on_pins(avr_irq_t *irq, uint32_t value, void *unused) { pins_changed = 1; }
static void skip_sleep(avr_t *avr, avr_cycle_count_t cycles) {}

// Declared as an external level too, or the pin's pull-up would override it.
static void set_echo(int level) {
  avr_ioport_external_t external = {.name = 'B', .mask = 1 << ECHO_BIT, .value = level << ECHO_BIT};
  avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('B'), &external);
  avr_raise_irq(port_irq('B', ECHO_BIT), echo_level = level);
}

static avr_cycle_count_t echo_edge(avr_t *avr, avr_cycle_count_t when, void *unused) {
  set_echo(!echo_level);
  return echo_level ? when + avr_usec_to_cycles(avr, echo_us) : 0;
}

// As its data sheet says: after a trigger pulse of at least 10 us, a burst, then the echo pulse.
static void on_trigger(avr_irq_t *irq, uint32_t value, void *unused) {
  static avr_cycle_count_t rose;
  if (value) rose = avr->cycle;
  if (!value && rose && avr->cycle - rose >= 160 && echo_us && !echo_level) {
    avr_cycle_timer_register_usec(avr, BURST_US, echo_edge, NULL);
  }
  if (!value) rose = 0;
}

static void report_pins(void) {
  static unsigned reported[sizeof PORTS];
  for (int i = 0; PORTS[i]; i++) {
    avr_ioport_state_t state;
    avr_ioctl(avr, AVR_IOCTL_IOPORT_GETSTATE(PORTS[i]), &state);
    unsigned driven = state.ddr << 8 | (state.port & state.ddr);
    if (driven != reported[i]) printf("port %llu %c %u %u\n", now, PORTS[i], driven >> 8, driven & 255);
    reported[i] = driven;
  }
  pins_changed = 0;
}

static void run_one_ms(void) {
  static unsigned long long until;
  unsigned char byte;
  while (!uart_full && read(pty, &byte, 1) == 1) avr_raise_irq(uart_irq(UART_IRQ_INPUT), byte);
  for (until += CYCLES_PER_MS; now < until;) {
    avr_cycle_count_t before = avr->cycle;
    if (avr_run(avr) == cpu_Crashed) _exit(2);
    if (avr->cycle > before) now += avr->cycle - before;
    if (avr->pc == avr->reset_pc) {  // a reset
      pins_changed = 1;
      set_echo(0);
    }
    if (pins_changed) report_pins();
  }
}

// It never hurries to catch up: on a busy machine the board is slow, not the host late.
static void keep_pace(void) {
  static double due;
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  double wall = clock.tv_sec + clock.tv_nsec / 1e9;
  due = (due < wall - 0.01 ? wall : due) + 0.001;
  if (due > wall + 0.004) usleep((due - wall) * 1e6);
}

int main(int count, char **arguments) {
  static elf_firmware_t firmware;
  if (count < 2 || elf_read_firmware(arguments[1], &firmware)) return 1;
  avr = avr_make_mcu_by_name("atmega2560");
  avr_init(avr);
  firmware.frequency = 16000000;
  avr_load_firmware(avr, &firmware);
  avr->sleep = skip_sleep;
  if (count > 2) {
    FILE *bootloader = fopen(arguments[2], "rb");
    if (!bootloader || !fread(avr->flash + BOOT_ADDRESS, 1, BOOT_BYTES, bootloader)) return 1;
    avr->codeend = avr->flashend;
    avr->pc = avr->reset_pc = BOOT_ADDRESS;
  }

  int host_end;
  char path[64], command[16];
  struct termios raw = {0};
  cfmakeraw(&raw);
  if (openpty(&pty, &host_end, path, &raw, NULL)) return 1;
  fcntl(pty, F_SETFL, O_NONBLOCK);
  uint32_t no_flags = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
  avr_irq_register_notify(uart_irq(UART_IRQ_OUTPUT), on_byte, NULL);
  avr_irq_register_notify(uart_irq(UART_IRQ_OUT_XON), on_flow, NULL);
  avr_irq_register_notify(uart_irq(UART_IRQ_OUT_XOFF), on_flow, avr);
  avr_irq_register_notify(port_irq('L', TRIGGER_BIT), on_trigger, NULL);
  for (const char *port = PORTS; *port; port++) {
    avr_irq_register_notify(port_irq(*port, IOPORT_IRQ_REG_PORT), on_pins, NULL);
    avr_irq_register_notify(port_irq(*port, IOPORT_IRQ_DIRECTION_ALL), on_pins, NULL);
  }
  set_echo(0);
  setvbuf(stdin, NULL, _IONBF, 0);
  printf("pty %s\n", path);

  for (int free_running = 0;;) {
    fflush(stdout);
    struct pollfd input = {.fd = 0, .events = POLLIN};
    while (free_running && !poll(&input, 1, 0)) {
      run_one_ms();
      keep_pace();
    }
    char line[64];
    long number;
    if (!fgets(line, sizeof line, stdin) || sscanf(line, "%15s %ld", command, &number) != 2) return 0;
    if (!strcmp(command, "free")) free_running = 1;
    if (!strcmp(command, "echo")) echo_us = number;
    if (!strcmp(command, "run")) {
      for (free_running = 0; number--;) run_one_ms();
    }
    if (!strcmp(command, "reset")) {
      avr_reset(avr);
      set_echo(0);
      report_pins();
    }
    if (!strcmp(command, "hang")) {
      memcpy(avr->flash + TRAP_ADDRESS, "\xff\xcf", 2);  // rjmp to itself
      while (avr->state != cpu_Sleeping) avr_run(avr);   // not within an interrupt: those go on
      avr->pc = TRAP_ADDRESS;
      avr->state = cpu_Running;
    }
    printf("done %llu\n", now);
  }
}
