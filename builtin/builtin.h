/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_BUILTIN_H
#define XTOP_BUILTIN_BUILTIN_H

/* perf xtop itself: the entry that both main() and perf's command table call. */
int cmd_xtop(int argc, const char **argv);

/* The subcommands. Each gets its own name as argv[0] and returns an exit status. */
int cmd_xtop_top(int argc, const char **argv);
int cmd_xtop_report(int argc, const char **argv);
int cmd_xtop_diff(int argc, const char **argv);
int cmd_xtop_annotate(int argc, const char **argv);
int cmd_xtop_record(int argc, const char **argv);
int cmd_xtop_trace(int argc, const char **argv);
int cmd_xtop_summary(int argc, const char **argv);
int cmd_xtop_why(int argc, const char **argv);
int cmd_xtop_serve(int argc, const char **argv);
int cmd_xtop_timeline(int argc, const char **argv);
int cmd_xtop_memory(int argc, const char **argv);
int cmd_xtop_pids(int argc, const char **argv);
int cmd_xtop_stop(int argc, const char **argv);
int cmd_xtop_plugins(int argc, const char **argv);

#endif /* XTOP_BUILTIN_BUILTIN_H */
