#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Prints util/python/layouts.c, from the headers of the given interpreters.
#
# usage: python-layouts.sh PYTHON...
set -euo pipefail

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cat >"$work/print.c" <<'EOF'
#define Py_BUILD_CORE
#include <Python.h>
#include <stddef.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#define VALUE(name, value) printf("\t\t." #name " = %d,\n", (int)(value))
#define AT(name, type, member) VALUE(name, offsetof(type, member))
#define SINCE(minor) (PY_MINOR_VERSION >= minor)

int main(void)
{
	PyASCIIObject str = { .state.kind = 1 };
	unsigned int state;

	memcpy(&state, &str.state, sizeof(state));
	puts("\t{");
	VALUE(minor, PY_MINOR_VERSION);
	AT(type_name, PyTypeObject, tp_name);
	AT(bytes_data, PyBytesObject, ob_sval);
	AT(str_state, PyASCIIObject, state);
	VALUE(str_kind_shift, __builtin_ctz(state));
	VALUE(str_ascii_data, sizeof(PyASCIIObject));
	VALUE(str_wide_data, sizeof(PyCompactUnicodeObject));
	AT(code_flags, PyCodeObject, co_flags);
	AT(code_first_line, PyCodeObject, co_firstlineno);
	AT(code_file, PyCodeObject, co_filename);
#if SINCE(10)
	AT(code_lines, PyCodeObject, co_linetable);
#else
	AT(code_lines, PyCodeObject, co_lnotab);
#endif
#if !SINCE(11)
	AT(code_name, PyCodeObject, co_name);
	AT(code_bytecode, PyCodeObject, co_code);
	VALUE(code_size, sizeof(PyCodeObject));
#else
	AT(code_name, PyCodeObject, co_qualname);
	AT(code_bytecode, PyCodeObject, co_code_adaptive);
	AT(code_size, PyCodeObject, co_code_adaptive);
	AT(code_first_traceable, PyCodeObject, _co_firsttraceable);
	AT(runtime_interpreters, _PyRuntimeState, interpreters.head);
	AT(interpreter_next, PyInterpreterState, next);
	AT(interpreter_threads, PyInterpreterState, threads.head);
	AT(thread_next, PyThreadState, next);
	AT(thread_id, PyThreadState, native_thread_id);
	AT(frame_previous, _PyInterpreterFrame, previous);
	AT(frame_owner, _PyInterpreterFrame, owner);
	AT(frame_size, _PyInterpreterFrame, localsplus);
#if SINCE(12)
	AT(code_version, PyCodeObject, co_version);
#else
	AT(code_warmup, PyCodeObject, co_warmup);
	AT(frame_is_entry, _PyInterpreterFrame, is_entry);
#endif
#if SINCE(14)
	VALUE(owner_of_entry, FRAME_OWNED_BY_INTERPRETER);
#else
	AT(frame_stack_top, _PyInterpreterFrame, stacktop);
#if SINCE(12)
	VALUE(owner_of_entry, FRAME_OWNED_BY_CSTACK);
#endif
#endif
#if SINCE(13)
	AT(thread_frame, PyThreadState, current_frame);
	AT(frame_code, _PyInterpreterFrame, f_executable);
	AT(frame_instruction, _PyInterpreterFrame, instr_ptr);
	AT(told.runtime_interpreters, _Py_DebugOffsets, runtime_state.interpreters_head);
	AT(told.interpreter_next, _Py_DebugOffsets, interpreter_state.next);
	AT(told.interpreter_threads, _Py_DebugOffsets, interpreter_state.threads_head);
	AT(told.thread_frame, _Py_DebugOffsets, thread_state.current_frame);
	AT(told.thread_id, _Py_DebugOffsets, thread_state.native_thread_id);
#else
	AT(thread_frame, PyThreadState, cframe);
	VALUE(has_cframe, 1);
	AT(cframe_frame, _PyCFrame, current_frame);
	AT(frame_code, _PyInterpreterFrame, f_code);
	AT(frame_instruction, _PyInterpreterFrame, prev_instr);
#endif
#endif
	puts("\t},");
	return 0;
}
EOF

cat <<'EOF'
// SPDX-License-Identifier: GPL-2.0
/* Written by scripts/python-layouts.sh. */
#include "util/python/layout.h"

const struct python_layout python_layouts[] = {
EOF
for python in "$@"; do
	include=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
	"${CC:-gcc}" -I "$include" -I "$include/internal" -o "$work/print" "$work/print.c"
	"$work/print"
done
printf '\t{},\n};\n'
