#include "tui/terminal.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/rescue.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

enum { ESCAPE_WAIT_MS = 25 };

static const int held_signals[] = {SIGTSTP, SIGCONT, SIGWINCH};
static atomic_bool has_come[NSIG];

struct terminal {
    FILE *keys;
    SCREEN *screen;
    struct rescue rescue;
    struct termios modes;  // as they were found
    struct buffer parting; // undoes all that curses sends, for when curses cannot be called
    // Signals are let in only while waiting for a key, so that none arrives in the middle of
    // drawing.
    sigset_t old_mask, waiting_mask;
    struct sigaction old_actions[COUNT_OF(held_signals)];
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

static void note_signal(int number) {
    has_come[number] = true;
}

static void hold_signals(struct terminal *terminal) {
    sigset_t held;
    sigemptyset(&held);
    pthread_sigmask(SIG_BLOCK, NULL, &terminal->waiting_mask);
    for (size_t i = 0; i < COUNT_OF(held_signals); i++) {
        int number = held_signals[i];
        sigaction(number, NULL, &terminal->old_actions[i]);
        if (number == SIGTSTP && terminal->old_actions[i].sa_handler == SIG_IGN)
            continue;
        signal(number, note_signal);
        sigaddset(&held, number);
        sigdelset(&terminal->waiting_mask, number);
    }
    pthread_sigmask(SIG_BLOCK, &held, &terminal->old_mask);
}

static void release_signals(struct terminal *terminal) {
    for (size_t i = 0; i < COUNT_OF(held_signals); i++)
        sigaction(held_signals[i], &terminal->old_actions[i], NULL);
    pthread_sigmask(SIG_SETMASK, &terminal->old_mask, NULL);
}

bool terminal_enter(struct terminal *terminal, struct error *err) {
    setlocale(LC_CTYPE, ""); // not LC_ALL, which would change how numbers are spelled
    tcgetattr(fileno(terminal->keys), &terminal->modes);
    hold_signals(terminal);
    terminal->rescue = (struct rescue){restore, terminal};
    use_env(false); // LINES and COLUMNS may be out of date
    use_tioctl(true);
    terminal->screen = newterm(NULL, stdout, terminal->keys);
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
    signal(SIGTSTP, note_signal);
    tcdrain(STDOUT_FILENO); // stops a background job until it is in the foreground
    rescue_add(&terminal->rescue);
    doupdate();
}

static void take_signals(struct terminal *terminal) {
    if (atomic_exchange(&has_come[SIGTSTP], false))
        suspend(terminal);
    if (atomic_exchange(&has_come[SIGCONT], false))
        reset_prog_mode();
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, true);
}

// False with errno set, which is EINTR after a signal. On macOS, poll does not work on /dev/tty.
static bool await_key(const struct terminal *terminal) {
    int keys = fileno(terminal->keys);
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(keys, &readable);
    return pselect(keys + 1, &readable, NULL, NULL, NULL, &terminal->waiting_mask) > 0;
}

int terminal_read_key(struct terminal *terminal) {
    // Ctrl-Z discards waiting input, so one empty read does not yet mean that it has ended.
    for (unsigned empty_reads = 0;; empty_reads++) {
        int key = getch();
        if (key != ERR)
            return key == KEY_RESIZE ? TERMINAL_CHANGED : key;
        if (empty_reads > 1)
            return TERMINAL_GONE;
        if (await_key(terminal))
            continue;
        if (errno != EINTR)
            return TERMINAL_GONE;
        take_signals(terminal);
        return TERMINAL_CHANGED;
    }
}
