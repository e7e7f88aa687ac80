package io.fiberboot.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A main class in a JVM of its own, on the tests' class path. */
final class ForkedApplication implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(100);

    private final Path log = Files.createTempFile("forked", ".log");
    private final Process process;

    private ForkedApplication(Predicate<String> keptOnClassPath, Class<?> main, String... arguments)
            throws IOException {
        String classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(keptOnClassPath)
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath,
                main.getName()));
        command.addAll(List.of(arguments));
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    static ForkedApplication start(Class<?> main, String... arguments) throws IOException {
        return new ForkedApplication(_ -> true, main, arguments);
    }

    static ForkedApplication startWithout(Pattern jars, Class<?> main) throws IOException {
        return new ForkedApplication(
                entry -> !entry.endsWith(".jar")
                        || !jars.matcher(new File(entry).getName()).find(),
                main);
    }

    /** Waits for a line that holds the text, and returns the rest of that line. */
    String awaitLine(String text) throws IOException {
        Pattern line = Pattern.compile(Pattern.quote(text) + "(.*)\\R");
        await().atMost(PATIENCE).until(() -> line.matcher(output()).find() || !process.isAlive());
        Matcher matcher = line.matcher(output());
        assertThat(matcher.find()).as("'%s' in:%n%s", text, output()).isTrue();
        return matcher.group(1);
    }

    /** Sends SIGTERM. */
    void terminate() {
        process.destroy();
    }

    int awaitExit() throws IOException, InterruptedException {
        assertThat(process.waitFor(PATIENCE)).as("exit after:%n%s", output()).isTrue();
        return process.exitValue();
    }

    String output() throws IOException {
        return Files.readString(log);
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(log);
    }
}
