# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of the web pages share. Source it after shell.sh.
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/webdriver.sh
. "$ROOT/tests/lib/webdriver.sh"

# frame NAME: the XPath of a frame of the main graph.
frame() {
	echo "//div[@id='flame']/div[text()='$1']"
}

# the ID: the XPath of that element.
the() {
	echo "//*[@id='$1']"
}

# widths [GRAPH]: each frame's name and width, in eighths of the graph's.
widths() {
	evaluate "[...document.querySelectorAll('#${1:-flame} .frame')]
		.map(e => e.textContent + ' ' + Math.round(8 * e.offsetWidth / e.parentNode.offsetWidth)).join('|')"
}

# column TABLE HEADING: its cells, from the top. A table's id is its title in lower case.
column() {
	texts "#$1 td[data-key=\"$2\"]"
}

# cell TABLE NAME HEADING: the XPath of the link in that column, in the first row that has that name.
cell() {
	echo "//*[@id='$1']//tr[td[1] = '$2']/td[@data-key='$3']/a"
}

value_of() {
	evaluate "document.getElementById('$1').value"
}

address() {
	evaluate location.href
}

# Waits until the page has the data that its address asks for.
settle() {
	await "document.getElementById('view').ariaBusy === 'false'"
}

# The timeline comes after the page, and moves what lies below it.
await_timeline() {
	await "texts('#picked')"
}

# download FILE: clicks the button, and waits for the file.
download() {
	rm -f "$1"
	click "$(the download)"
	wait_until test -s "$1"
}

# A graph is drawn again a moment after the window has changed.
assert_fits_the_window() {
	await 'document.documentElement.scrollWidth <= document.documentElement.clientWidth'
}

assert_all_controls_have_names() {
	assert_eq "$(cdp Accessibility.getFullAXTree '{}' | jq -r '[.nodes[] | select(.ignored | not) |
		select(.role.value | IN("button", "link", "combobox", "textbox", "searchbox", "spinbutton", "checkbox",
			"image", "tree", "treeitem", "application", "columnheader"))] |
		if . == [] then "all" else map(select(.name.value == "") | .role.value) | join(" ") end')" "" "the roles without a name"
}
