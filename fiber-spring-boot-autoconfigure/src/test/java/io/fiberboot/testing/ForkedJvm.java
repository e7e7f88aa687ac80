package io.fiberboot.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a main class of the tests in a fresh JVM, for behaviour that touches JVM-wide state. */
public final class ForkedJvm {
    private ForkedJvm() {}

    /** Returns all that the program printed, once it has exited by itself with status 0. */
    public static String run(Class<?> main, String... jvmOptions) throws IOException, InterruptedException {
        return run(List.of(), main, jvmOptions);
    }

    /** Like {@link #run(Class, String...)}, with a command in front that runs the JVM. */
    public static String run(List<String> wrapper, Class<?> main, String... jvmOptions)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // First, so that an option can replace it.
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(jvmOptions));
        command.add(main.getName());
        Path output = Files.createTempFile("forked", ".log");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean exited = process.waitFor(100, TimeUnit.SECONDS);
            String printed = Files.readString(output);
            assertThat(exited)
                    .as("exited by itself, having printed:%n%s", printed)
                    .isTrue();
            assertThat(process.exitValue())
                    .as("status, having printed:%n%s", printed)
                    .isZero();
            return printed;
        } finally {
            process.destroyForcibly();
            Files.delete(output);
        }
    }
}
