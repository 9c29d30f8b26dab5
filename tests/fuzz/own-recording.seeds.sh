#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

cp tests/recordings/*.data "$1"
