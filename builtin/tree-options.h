/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_TREE_OPTIONS_H
#define XTOP_BUILTIN_TREE_OPTIONS_H

#include <subcmd/parse-options.h>

#include "util/profile/writer/hists-writer.h"

/* The words of perf's -g that say how call trees are drawn. */
struct tree_options {
	struct hists_style *style; /* that they change */
	unsigned int given;	   /* what the command line has decided */
};

#define TREE_OPTIONS_HELP "type[,percent[,branches]][,order][,key][,value]"

/* Takes a list of such words, or exits with STATUS_USAGE. */
void tree_options__parse(struct tree_options *options, const char *list);

/* Whether @word is one of them, and no number. */
bool tree_options__is_word(const char *word);

/* For -g, -G and --percent-limit, which as in perf also sets the limit of the trees. */
int cli__parse_trees(const struct option *opt, const char *arg, int unset);
int cli__parse_inverted(const struct option *opt, const char *arg, int unset);
int cli__parse_view_limit(const struct option *opt, const char *arg, int unset);

/* Takes what is left open from call-graph.*, and from @limit_key unless that is NULL. */
void tree_options__configure(struct tree_options *options, const char *limit_key);

#endif /* XTOP_BUILTIN_TREE_OPTIONS_H */
