// SPDX-License-Identifier: GPL-2.0
#include "util/http/token.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/decoder.h"
#include "util/base/trust.h"

#define WHITE_SPACE " \t\r\n"

static int refuse(const char *path, const char *fault, struct error *err)
{
	error__set(err, -EINVAL, "the token file %s %s", path, fault);
	return error__fix(
		err,
		"Make a new one, of mode 0600: rm -f FILE; (umask 077; head -c 24 /dev/urandom | base64 >FILE)");
}

static int token__parse(struct token *token, const char *text, size_t size, const char *path,
			struct error *err)
{
	const char *word = text + strspn(text, WHITE_SPACE);
	size_t len = 0;

	while (word[len] > ' ' && word[len] <= '~')
		len++;
	if (word + len + strspn(word + len, WHITE_SPACE) != text + size)
		return refuse(path, "holds more than one word of printable ASCII", err);
	if (!len)
		return refuse(path, "is empty", err);
	*token = (struct token){};
	memcpy(token->text, word, len);
	return 0;
}

int token__read(struct token *token, const char *path, struct error *err)
{
	char content[TOKEN_BYTES_MAX + 1];
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(content, 1, sizeof(content), file) : 0;
	int ret = !file || ferror(file) ? error__errno(err, "cannot read the token file %s", path) :
					  0;
	enum distrust distrust = file ? trust__secret(fileno(file)) : TRUSTED;
	char *text;

	if (file)
		fclose(file);
	if (ret)
		return error__fix(
			err, "Check the path given to --token-file, and that you may read it.");
	if (distrust)
		return refuse(path, distrust__text(distrust), err);
	if (size > TOKEN_BYTES_MAX)
		return refuse(path, "is too large", err);
	text = decode_text(content, size, &size);
	if (!text)
		return error__errno(err, "cannot decode the token file %s", path);
	ret = token__parse(token, text, size, path, err);
	free(text);
	return ret;
}

bool token__matches(const struct token *token, const char *shown)
{
	size_t size = strlen(shown) + 1;
	volatile char difference = 0;

	if (size > sizeof(token->text))
		return false;
	for (size_t i = 0; i < size; i++)
		difference |= token->text[i] ^ shown[i];
	return !difference;
}
