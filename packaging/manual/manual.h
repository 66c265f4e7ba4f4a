// Writes the man page and the shell completions from the tables that the command line is parsed by.
#pragma once

#include "cli/command.h"
#include "io/sink.h"

// What a shell can offer after an option.
enum offer { OFFER_NO_VALUE, OFFER_NOTHING, OFFER_WORDS, OFFER_FILES, OFFER_FOLDERS };

enum offer option_offer(const struct option *option);
// The words of OFFER_WORDS, with spaces between them. `colon` is how the shell spells one.
void option_write_words(const struct option *option, const char *colon, struct sink *out);

typedef VECTOR(const struct option *) option_list;

// The command's own options, the shared ones that it takes, and --help.
option_list options_of(const struct command *command);

// Each writes what stands for @TABLES@ in its template.
void man_write(struct sink *out);
void bash_write(struct sink *out);
void zsh_write(struct sink *out);
void fish_write(struct sink *out);
