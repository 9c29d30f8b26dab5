# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Drives headless Chromium through chromedriver. Source it after shell.sh.

# request METHOD PATH [JSON]: prints the value of the reply. jq is slow to start, so plain values go without it.
request() {
	local reply plain='^\{"value":("([^"\\]*)"|([a-z0-9]+))\}$'

	reply=$(curl -sS --noproxy '*' --max-time 100 --fail-with-body -X "$1" ${3:+-d @-} "$WEBDRIVER$2" <<<"${3-}") ||
		fail "$1 $2: $reply"
	if [[ $reply =~ $plain ]]; then
		echo "${BASH_REMATCH[2]}${BASH_REMATCH[3]}"
	else
		jq -r .value <<<"$reply"
	fi
}

# webdriver METHOD PATH [JQ_ARGUMENT...]: sends what jq makes.
webdriver() {
	request "$1" "$2" "$([ $# -le 2 ] || jq -n "${@:3}")"
}

# quote TEXT: as a JSON string.
quote() {
	local text=${1//\\/\\\\}

	text=${text//\"/\\\"}
	text=${text//$'\n'/\\n}
	echo "\"${text//$'\t'/\\t}\""
}

# shellcheck disable=SC2016
start_browser() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1" "--window-size=1280,1000"
		"--user-data-dir=$PWD/browser")

	need_command chromium
	need_command chromedriver
	[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
	spawn env HOME="$PWD" chromedriver --port=0 >chromedriver.log
	wait_until grep -q 'successfully on port' chromedriver.log
	WEBDRIVER=http://127.0.0.1:$(sed -n 's/.*successfully on port \([0-9]*\).*/\1/p' chromedriver.log)/session
	WEBDRIVER+=/$(webdriver POST "" --arg flags "$(printf '%s\n' "${flags[@]}")" --arg binary "$(command -v chromium)" \
		'{capabilities: {alwaysMatch: {"goog:loggingPrefs": {browser: "ALL"},
		  "goog:chromeOptions": {binary: $binary, args: ($flags | split("\n"))}}}}' | jq -r .sessionId)
	defer stop_browser
}

stop_browser() {
	request DELETE "" >/dev/null
}

visit() {
	request POST /url "{\"url\": $(quote "$1")}" >/dev/null
}

# evaluate EXPRESSION: in JavaScript, where texts(SELECTOR) joins those of the elements with "|".
evaluate() {
	request POST /execute/sync "{\"args\": [], \"script\": $(quote "
		const texts = selector => [...document.querySelectorAll(selector)].map(e => e.textContent).join('|');
		return $1")}"
}

texts() {
	evaluate "texts('$1')"
}

# find_element XPATH: prints its id.
find_element() {
	local reply

	reply=$(curl -sS --noproxy '*' --max-time 100 --fail-with-body -d "{\"using\": \"xpath\", \"value\": $(quote "$1")}" \
		"$WEBDRIVER/element") || fail "no element $1: ${reply:0:200}"
	reply=${reply%\"*}
	echo "${reply##*\"}"
}

# click XPATH
click() {
	request POST "/element/$(find_element "$1")/click" '{}' >/dev/null
}

# type_into XPATH TEXT
type_into() {
	request POST "/element/$(find_element "$1")/value" "{\"text\": $(quote "$2")}" >/dev/null
}

# hover XPATH
hover() {
	mouse "$1" 'at 0,0'
}

# cdp COMMAND JSON: one of the DevTools protocol.
cdp() {
	request POST /goog/cdp/execute "{\"cmd\": \"$1\", \"params\": $2}"
}

# The tests of a file may share one browser, since it is slow to start. Call this before run_tests.
share_browser() {
	local DEFERRED home

	command -v chromium >/dev/null && command -v chromedriver >/dev/null || return 0
	home=$(mktemp -d "${TMPDIR:-/tmp}/xtop-browser.XXXXXX")
	pushd "$home" >/dev/null || exit
	trap 'DEFERRED=$BROWSER_DEFERRED end_test >/dev/null 2>&1; rm -rf "$BROWSER_HOME"' EXIT
	BROWSER_HOME=$home
	start_browser
	BROWSER_DEFERRED=$DEFERRED
	popd >/dev/null || exit
}

# open_tab URL: in place of the shared browser's last one. Its downloads go to this folder.
open_tab() {
	local handle

	[ -n "${WEBDRIVER-}" ] || skip "needs chromium and chromedriver"
	handle=$(request POST /window/new '{"type": "tab"}')
	request DELETE /window >/dev/null
	request POST /window "$handle" >/dev/null
	request POST /se/log '{"type": "browser"}' >/dev/null
	cdp Browser.setDownloadBehavior "{\"behavior\": \"allow\", \"downloadPath\": \"$PWD\"}" >/dev/null
	visit "$1"
}

# set_width PIXELS
set_width() {
	cdp Emulation.setDeviceMetricsOverride "{\"width\": $1, \"height\": 900, \"deviceScaleFactor\": 1, \"mobile\": false}" >/dev/null
}

is_away_from() {
	[ "$(evaluate location.href)" != "$1" ]
}

# navigate back|forward|refresh: chromedriver does not wait for a step within one document, so this does.
navigate() {
	local before

	before=$(evaluate location.href)
	request POST "/$1" '{}' >/dev/null
	[ "$1" = refresh ] || wait_until is_away_from "$before"
}

# await EXPRESSION: until it is true in the page, for up to 30 s.
await() {
	local result

	result=$(evaluate "new Promise(resolve => {
		const deadline = Date.now() + 28000;
		const look = () => {
			try { if ($1) return resolve('true'); } catch {}
			Date.now() < deadline ? setTimeout(look, 50) : resolve(location.href + '\\n' + document.body.innerText.replace(/\\s+/g, ' '));
		};
		look();
	})")
	[ "$result" = true ] || fail "gave up waiting for: $1"$'\n'"${result:0:1500}"
}

# press KEY...: on the element that has the focus. A key is a character or a name, such as Tab or Shift+Right.
# shellcheck disable=SC2016
press() {
	webdriver POST /actions '{Tab: "\ue004", Enter: "\ue007", Shift: "\ue008", Esc: "\ue00c", PageDown: "\ue00f",
		Left: "\ue012", Up: "\ue013", Right: "\ue014", Down: "\ue015"} as $codes |
		{actions: [{type: "key", id: "keys", actions: [$ARGS.positional[] | split("+") | map($codes[.] // .) |
			{type: "keyDown", value: .[]}, {type: "keyUp", value: reverse[]}]}]}' --args "$@" >/dev/null
}

# mouse XPATH STEP...: a step is down, up, or "at X,Y" in pixels from the middle of the element.
# shellcheck disable=SC2016
mouse() {
	webdriver POST /actions --arg id "$(find_element "$1")" '{"element-6066-11e4-a52e-4f735466cecf": $id} as $origin |
		{actions: [{type: "pointer", id: "mouse", actions: [
		$ARGS.positional[] | ltrimstr("at ") | if . == "down" then {type: "pointerDown", button: 0}
		elif . == "up" then {type: "pointerUp", button: 0}
		else split(",") | map(tonumber) | {type: "pointerMove", origin: $origin, x: .[0], y: .[1]} end]}]}' \
		--args "${@:2}" >/dev/null
}

assert_console_empty() {
	assert_eq "$(request POST /se/log '{"type": "browser"}')" "[]" "the browser's console"
}
