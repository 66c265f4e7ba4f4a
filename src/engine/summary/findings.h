// Findings in words, each with the command that shows its evidence.
#pragma once

#include "analysis/findings/findings.h"
#include "engine/query.h"

struct told_finding {
    struct finding finding;
    const char *message;
    const char *command;       // ready for a shell
    struct selection evidence; // the command's; it borrows from the query's
};

struct told_findings {
    VECTOR(struct told_finding) list;
    struct arena text;
};

struct told_findings findings_tell(const struct query *query, const finding_list *findings);
void told_findings_free(struct told_findings *told);
