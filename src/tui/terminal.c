#include "tui/terminal.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/rescue.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

enum { ESCAPE_WAIT_MS = 25 };

struct terminal {
    FILE *keys;
    SCREEN *screen;
    struct rescue rescue;
    struct termios modes;  // as they were found
    struct buffer parting; // undoes all that curses sends, for when curses cannot be called
    // Signals are read beside the keys, so that none arrives in the middle of drawing.
    int signals;
    sigset_t old_mask;
    struct sigaction old_stop;
};

static const char *capability(const char *name) {
    const char *value = tigetstr(name);
    return (intptr_t)value == -1 ? NULL : value;
}

// Leaves out delays such as "$<2>".
static void add_capability(struct buffer *out, const char *name) {
    for (const char *at = capability(name); at && *at; at++) {
        if (at[0] == '$' && at[1] == '<' && strchr(at, '>'))
            at = strchr(at, '>');
        else
            buffer_add_char(out, *at);
    }
}

static bool can_bookmark_cursor(void) {
    int problem;
    if (setupterm(NULL, STDOUT_FILENO, &problem) != OK)
        return false;
    bool can = capability("cup") != NULL;
    del_curterm(cur_term);
    return can;
}

struct terminal *terminal_find(const char **lack) {
    *lack = !isatty(STDOUT_FILENO)   ? "standard output is not one"
            : !can_bookmark_cursor() ? "TERM names none that can be drawn on"
                                     : NULL;
    if (*lack)
        return NULL;
    FILE *keys = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!keys) {
        *lack = "there is none to read keys from";
        return NULL;
    }
    struct terminal *terminal = NEW(struct terminal);
    terminal->keys = keys;
    return terminal;
}

static void restore(void *context) {
    const struct terminal *terminal = context;
    ssize_t ignored = write(STDOUT_FILENO, terminal->parting.data, terminal->parting.len);
    (void)ignored;
    tcsetattr(fileno(terminal->keys), TCSANOW, &terminal->modes);
}

static void spell_parting(struct buffer *out) {
    static const char *const undoing[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    buffer_add_string(out, "\030\r"); // cancels a sequence that was cut off
    for (size_t i = 0; i < COUNT_OF(undoing); i++)
        add_capability(out, undoing[i]);
    if (!capability("rmcup"))
        add_capability(out, "clear");
}

// An empty handler. Without one, curses would handle the signal, or discard it while drawing.
static void never_called(int number) {
    (void)number;
}

static void hold_signals(struct terminal *terminal) {
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGWINCH);
    sigaddset(&held, SIGCONT);
    sigaction(SIGTSTP, NULL, &terminal->old_stop);
    if (terminal->old_stop.sa_handler != SIG_IGN) {
        sigaddset(&held, SIGTSTP);
        signal(SIGTSTP, never_called);
    }
    pthread_sigmask(SIG_BLOCK, &held, &terminal->old_mask);
    terminal->signals = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
}

static void release_signals(struct terminal *terminal) {
    close(terminal->signals);
    sigaction(SIGTSTP, &terminal->old_stop, NULL);
    pthread_sigmask(SIG_SETMASK, &terminal->old_mask, NULL);
}

bool terminal_enter(struct terminal *terminal, struct error *err) {
    setlocale(LC_CTYPE, ""); // not LC_ALL, which would change how numbers are spelled
    tcgetattr(fileno(terminal->keys), &terminal->modes);
    hold_signals(terminal);
    terminal->rescue = (struct rescue){restore, terminal};
    use_env(false); // LINES and COLUMNS may be out of date
    use_tioctl(true);
    terminal->screen = terminal->signals < 0 ? NULL : newterm(NULL, stdout, terminal->keys);
    if (!terminal->screen) {
        release_signals(terminal);
        return error_set(err, STATUS_NO_RESOURCE, "cannot take over the terminal");
    }
    spell_parting(&terminal->parting);
    rescue_add(&terminal->rescue);
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_WAIT_MS);
    curs_set(0);
    return true;
}

void terminal_leave(struct terminal *terminal) {
    if (!terminal->screen)
        return;
    endwin();
    rescue_remove(&terminal->rescue);
    delscreen(terminal->screen);
    terminal->screen = NULL;
    release_signals(terminal);
}

void terminal_drop(struct terminal **terminal) {
    if (!*terminal)
        return;
    terminal_leave(*terminal);
    if ((*terminal)->keys != stdin)
        fclose((*terminal)->keys);
    buffer_free(&(*terminal)->parting);
    memory_free(*terminal);
    *terminal = NULL;
}

// While stopped the terminal is the shell's, so a signal that ends the process must leave it alone.
static void suspend(struct terminal *terminal) {
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    endwin();
    rescue_remove(&terminal->rescue);
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    signal(SIGTSTP, never_called);
    tcdrain(STDOUT_FILENO); // stops a background job until it is in the foreground
    rescue_add(&terminal->rescue);
    doupdate();
}

static void take_signal(struct terminal *terminal) {
    struct signalfd_siginfo taken;
    if (read(terminal->signals, &taken, sizeof taken) != sizeof taken)
        return;
    if (taken.ssi_signo == SIGTSTP)
        suspend(terminal);
    if (taken.ssi_signo == SIGCONT)
        reset_prog_mode();
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, true);
}

int terminal_read_key(struct terminal *terminal) {
    // Ctrl-Z discards waiting input, so one empty read does not yet mean that it has ended.
    for (unsigned empty_reads = 0;;) {
        int key = getch();
        if (key != ERR)
            return key == KEY_RESIZE ? TERMINAL_CHANGED : key;
        if (empty_reads > 1)
            return TERMINAL_GONE;
        struct pollfd waiting[] = {{.fd = fileno(terminal->keys), .events = POLLIN},
                                   {.fd = terminal->signals, .events = POLLIN}};
        if (poll(waiting, COUNT_OF(waiting), -1) < 0 && errno != EINTR)
            return TERMINAL_GONE;
        if (waiting[0].revents & ~POLLIN)
            return TERMINAL_GONE;
        if (waiting[1].revents) {
            take_signal(terminal);
            return TERMINAL_CHANGED;
        }
        empty_reads += waiting[0].revents != 0;
    }
}
