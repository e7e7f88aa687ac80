package io.fiberboot.benchmarks.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The JVM of a service under load. It answers each order on its standard input with a number, and ends with the input. */
public final class ServerProcess implements AutoCloseable {
    private static final String ANSWER = "> ";

    private final Process process;
    private final PrintStream orders;
    private final BufferedReader answers;

    public ServerProcess(Class<?> main, List<String> arguments) throws IOException {
        process = Trial.fork(main, arguments)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        orders = new PrintStream(process.getOutputStream(), true, UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** The service's side: hands over the words of each order, until there are no more. */
    public static void obey(ToLongFunction<List<String>> service) throws IOException {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String order; (order = orders.readLine()) != null; ) {
            System.out.println(ANSWER + service.applyAsLong(List.of(order.split("\t", -1))));
        }
    }

    /** Waits for the answer, and passes on whatever else the service has printed. */
    public synchronized long order(Object... words) throws IOException {
        orders.println(Arrays.stream(words).map(Object::toString).collect(Collectors.joining("\t")));
        for (String line; (line = answers.readLine()) != null; ) {
            if (line.startsWith(ANSWER)) {
                return Long.parseLong(line.substring(ANSWER.length()));
            }
            System.out.println(line);
        }
        throw new IOException("The service's JVM has ended");
    }

    public long pid() {
        return process.pid();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
