package io.fiberboot.benchmarks.incidents;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.fiberboot.benchmarks.service.Load;
import io.fiberboot.benchmarks.trial.Connection;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Has service A call service B. Each has a JVM, with an instance for each side, so all contenders share one warm-up. */
@NeedsVariable(Load.URL)
public final class Chain {
    public static final String DEADLINE = "deadline";
    public static final String UNCONTENDED = "uncontended";

    /** What exports use up. Quotes use the same endpoint of B, for 1 ms. */
    public enum Bottleneck {
        POOL("small", "wait", 100, List.of(4)),
        PROCESSORS("large", "compute", 20, List.of(1, 2, 3)),
        CONNECTIONS("large", "query", 50, List.of(8, 9));

        private final String client;
        private final String work;
        private final int millis;

        @SuppressWarnings("ImmutableEnumChecker")
        private final List<Integer> semaphores;

        Bottleneck(String client, String work, int millis, List<Integer> semaphores) {
            this.client = client;
            this.work = work;
            this.millis = millis;
            this.semaphores = semaphores;
        }

        String quote() {
            return "/quote/%s/%s/1".formatted(client, work);
        }

        /** Another suffix gives another client of the same size. */
        String export(String suffix) {
            return "/export/%s%s/%s/%d".formatted(client, suffix, work, millis);
        }
    }

    private static final int EXPORTERS = 50;
    private static final double SECONDS = 3;
    private static final int CALLS_IN_A_ROUND = 50;

    private final StoreProcess a;
    private final Database database;
    private final Map<Side, Integer> callers = new EnumMap<>(Side.class);
    private final Map<Side, Integer> called = new EnumMap<>(Side.class);

    private Chain(StoreProcess a, StoreProcess b, Database database) throws IOException {
        this.a = a;
        this.database = database;
        for (Side side : Side.values()) {
            called.put(side, b.start(List.of(side.setting, database.direct())));
            callers.put(side, startCaller(side));
        }
    }

    /** Takes the names of bottlenecks, {@link #DEADLINE} and {@link #UNCONTENDED}. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            try (Database database = new Database(System.getenv(Load.URL));
                    StoreProcess a = new StoreProcess();
                    StoreProcess b = new StoreProcess()) {
                Chain chain = new Chain(a, b, database);
                chain.warmUp();
                for (String name : arguments) {
                    switch (name) {
                        case DEADLINE -> chain.giveUp();
                        case UNCONTENDED -> chain.callAlone();
                        default -> chain.compare(Bottleneck.valueOf(name));
                    }
                }
            }
        });
    }

    private int startCaller(Side side, String... more) throws IOException {
        return a.start(
                Stream.of(new String[] {side.setting, database.direct()}, Outgoing.calling(port(called, side)), more)
                        .flatMap(Arrays::stream)
                        .toList());
    }

    private static int port(Map<Side, Integer> ports, Side side) {
        return ports.getOrDefault(side, 0);
    }

    private Scene scene(Side side) {
        return new Scene(side, a, database);
    }

    private void warmUp() throws InterruptedException {
        double seconds = (double) Trial.warmUp().toNanos() / Trial.scaled(1).toNanos();
        Scene scene = scene(Side.STARTER);
        for (int clients : new int[] {1, 2}) {
            for (int port : callers.values()) {
                for (String path : List.of("/quote/small/wait/0", "/export/large/compute/0", "/quote/large/query/0")) {
                    scene.requests(path).to(port).fromClients(clients, 4 * seconds);
                }
            }
            scene.awaitClients();
            scene.sleep(seconds);
        }
    }

    private void compare(Bottleneck bottleneck) throws InterruptedException {
        String name = bottleneck.name() + "/";
        Scene idle = scene(Side.STARTER);
        idle.requests(bottleneck.quote()).to(port(callers, Side.STARTER)).perSecond(100, SECONDS);
        idle.awaitClients();
        idle.tally().report(name + "idle");

        flood(Side.STARTER, bottleneck, bottleneck.export("")).report(name + "ours");
        Tally unprotected = flood(Side.CONTROL, bottleneck, bottleneck.export(""));
        unprotected.report(name + "none");
        flood(Side.CONTROL, bottleneck, bottleneck.export("-second")).report(name + "second");

        List<Tally> sizes = new ArrayList<>();
        for (int permits : bottleneck.semaphores) {
            sizes.add(flood(Side.CONTROL, bottleneck, bottleneck.export("") + "?permits=" + permits));
            sizes.getLast().report(name + "semaphore-" + permits);
        }
        sizes.stream()
                .filter(size -> size.throughput() >= 0.75 * unprotected.throughput())
                .min(Comparator.comparingDouble(Tally::p99))
                .orElse(sizes.getLast())
                .report(name + "semaphore");
    }

    /** The throughput is that of the exports, and the times are those of the quotes. */
    private Tally flood(Side side, Bottleneck bottleneck, String export) throws InterruptedException {
        Scene scene = scene(side);
        int port = port(callers, side);
        scene.requests(export).to(port).untimed().fromClients(EXPORTERS, SECONDS + 0.5);
        scene.sleep(0.5);
        scene.requests(bottleneck.quote()).to(port).countedAs(0).perSecond(100, SECONDS);
        scene.awaitClients();
        return scene.tally();
    }

    /** Offers B twice what its processors can do. */
    private void giveUp() throws IOException, InterruptedException {
        for (Side side : Side.values()) {
            Scene scene = scene(side);
            scene.requests("/hurried/20").to(port(callers, side)).perSecond(200, SECONDS);
            scene.awaitClients();
            scene.sleep(SECONDS + 1);
            URI late = URI.create("http://127.0.0.1:" + port(called, side) + "/late");
            try (InputStream count = late.toURL().openStream()) {
                Metric.LATE.report(DEADLINE + "/" + side, Integer.parseInt(new String(count.readAllBytes(), US_ASCII)));
            }
            scene.tally().report(DEADLINE + "/" + side);
        }
    }

    /** The contenders take many short turns, as the machine's speed drifts by more than they differ. */
    private void callAlone() throws IOException {
        record Contender(String name, Connection connection, Histogram rounds) {
            Contender(String name, int port) {
                this(name, new Connection(port), new Histogram(3));
            }
        }
        List<Contender> contenders = List.of(
                new Contender("ours", port(callers, Side.STARTER)),
                new Contender("off", startCaller(Side.STARTER, "fiber.http.enabled=false", "fiber.http.peers=")),
                new Contender("none", port(callers, Side.CONTROL)));
        long start = System.nanoTime();
        long half = Trial.scaled(2 * SECONDS).toNanos();
        while (System.nanoTime() - start < 2 * half) {
            for (Contender contender : contenders) {
                long begun = System.nanoTime();
                if (contender.connection().get("/repeat/" + CALLS_IN_A_ROUND) != Tally.SERVED) {
                    throw new IOException("An uncontended call has failed");
                }
                if (begun - start > half) {
                    contender.rounds().recordValue((System.nanoTime() - begun) / CALLS_IN_A_ROUND);
                }
            }
        }
        for (Contender contender : contenders) {
            Metric.NANOS.report(UNCONTENDED + "/" + contender.name(), (double)
                    contender.rounds().getValueAtPercentile(50));
        }
    }
}
