// SPDX-License-Identifier: GPL-2.0
/* Starts a JVM, takes SIGQUIT back as a server would, and runs Phases. */
#include <signal.h>
#include <unistd.h>

#include <jni.h>

static void quit(int signal)
{
	_exit(signal);
}

int main(void)
{
	char option[] = "-Djava.class.path=.";
	JavaVMOption path = { option };
	JavaVMInitArgs args = { JNI_VERSION_1_8, 1, &path };
	JNIEnv *env;
	JavaVM *vm;

	if (JNI_CreateJavaVM(&vm, (void **)&env, &args))
		return 1;
	signal(SIGQUIT, quit);

	jclass phases = env->FindClass("Phases");

	env->CallStaticVoidMethod(phases, env->GetStaticMethodID(phases, "main", "([Ljava/lang/String;)V"), nullptr);
	return 0;
}
