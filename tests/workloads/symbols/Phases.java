// SPDX-License-Identifier: GPL-2.0
import java.io.File;

/* Runs early() until ./go exists, and then late() for as many milliseconds as its argument says. */
public class Phases {
	static volatile long sink;

	static void early() {
		for (int i = 0; i < 100000; i++)
			sink += i;
	}

	static void late() {
		for (int i = 0; i < 100000; i++)
			sink ^= i;
	}

	public static void main(String[] args) throws Exception {
		for (int i = 0; i < 50; i++)
			early();
		new File("ready").createNewFile();
		while (!new File("go").exists())
			early();
		long end = System.currentTimeMillis() + Long.parseLong(args[0]);
		while (System.currentTimeMillis() < end)
			late();
	}
}
