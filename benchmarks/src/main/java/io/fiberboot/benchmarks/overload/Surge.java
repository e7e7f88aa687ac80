package io.fiberboot.benchmarks.overload;

import io.fiberboot.benchmarks.overload.Callers.Period;
import io.fiberboot.benchmarks.service.Clients;
import io.fiberboot.benchmarks.service.Load;
import io.fiberboot.benchmarks.service.Setup;
import io.fiberboot.benchmarks.trial.Connection;
import io.fiberboot.benchmarks.trial.Metric;
import io.fiberboot.benchmarks.trial.NeedsVariable;
import io.fiberboot.benchmarks.trial.ServerProcess;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Starts the {@link Desk} in a process of its own, and measures one cell after another. A cell is one of a
 * {@link Series}, or a script with a {@link Kind}, as in {@code stall:CONNECTION}. Times are in seconds, which
 * {@code --window} scales.
 */
@NeedsVariable(Load.URL)
public final class Surge {
    public static final double WINDOW = 1.5;

    /** A load that the service copes with, as a multiple of the capacity. */
    public static final double CALM = 0.8;

    public static final int LOOKUPS_PER_SECOND = 200;

    /** The script of a JVM's first overload, at 5 times the capacity. */
    public static final String FIRST = "first";

    private static final double SETTLING = 0.3;

    private final Setup setup;
    private final ServerProcess desk;
    private final int port;
    private final Map<Kind, Double> capacities = new EnumMap<>(Kind.class);

    private Surge(Setup setup, ServerProcess desk) throws IOException {
        this.setup = setup;
        this.desk = desk;
        port = (int) desk.order("port");
    }

    /** Takes a {@link Setup}. */
    public static void main(String[] arguments) {
        Trial.runAndExit(() -> {
            try (ServerProcess desk = new ServerProcess(Desk.class, List.of(arguments))) {
                new Surge(Setup.valueOf(arguments[0]), desk).run(Trial.cells());
            }
        });
    }

    private void run(List<String> cells) throws Exception {
        warmUp();
        for (String cell : cells) {
            if (cell.startsWith(FIRST)) {
                first(cell, kindOf(cell));
            }
        }
        if (cells.stream().anyMatch(cell -> kindOf(cell) == Kind.COMPUTE && !cell.startsWith(FIRST))) {
            rehearse(Kind.COMPUTE);
        }
        Map<Series, List<String>> loads = cells.stream()
                .filter(cell -> cell.startsWith(Series.SCRIPT))
                .collect(Collectors.groupingBy(Series::of, LinkedHashMap::new, Collectors.toList()));
        for (Map.Entry<Series, List<String>> series : loads.entrySet()) {
            descend(series.getKey(), series.getValue());
        }
        for (String cell : cells) {
            Kind kind = kindOf(cell);
            switch (cell.substring(0, cell.indexOf(':'))) {
                case Series.SCRIPT, FIRST -> {}
                case "capacity" -> Metric.REQUESTS.report(cell, capacity(kind));
                case "calm" -> calm(cell, kind);
                case "fresh" -> fresh(cell, kind);
                case "fall" -> fall(cell, kind);
                case "stall" -> stall(cell, kind);
                case "neighbour" -> neighbour(cell, kind, 2);
                case "calm-neighbour" -> neighbour(cell, kind, CALM);
                case "patient" -> patient(cell, kind, 0);
                case "mostly-patient" -> patient(cell, kind, 1);
                default -> throw new IllegalArgumentException("There is no cell " + cell);
            }
        }
    }

    private static Kind kindOf(String cell) {
        return Kind.valueOf(cell.split(":", -1)[1]);
    }

    private void warmUp() throws Exception {
        desk.order("drop");
        // No lookups yet, or the pool would keep room for them, and the capacity be lower than the peers'.
        List<String> paths = Stream.of(Kind.values()).map(kind -> kind.path).toList();
        Connection connection = new Connection(port);
        for (String path : paths) {
            long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
            if (connection.get(path, deadline) != 200 || connection.post(path, deadline) != 200) {
                throw new IOException("The idle service does not serve " + path);
            }
        }
        connection.close();
        new Clients(3, port, paths).finish(Duration.ZERO, Trial.warmUp().multipliedBy(2));
    }

    private void first(String cell, Kind kind) throws Exception {
        double capacity = begin(kind);
        Callers callers = callers(kind.path, 1);
        callers.arrive(5 * capacity, fillQueue(callers, capacity, 1));
        Period window = callers.arrive(5 * capacity, WINDOW);
        end(callers);
        callers.reportGoodput(cell, window, capacity);
    }

    /**
     * Has the code of an overload compiled, which would otherwise take up to a quarter of the processors from requests that
     * compute. The capacity is then measured anew.
     */
    private void rehearse(Kind kind) throws Exception {
        for (int round = 0; round < 4; round++) {
            double capacity = begin(kind);
            Callers callers = callers(kind.path, 1);
            callers.arrive(5 * capacity, 4);
            callers.arrive(2 * capacity, 2);
            end(callers);
            awaitCompiler();
        }
        capacities.remove(kind);
    }

    /** A busy compiler would lower the capacity, and with it every load. */
    private void awaitCompiler() throws Exception {
        Duration step = Trial.warmUp().dividedBy(6);
        for (int left = 20; left > 0; left--) {
            long before = desk.order("processor");
            Thread.sleep(step);
            if (desk.order("processor") - before < step.toNanos() / 4) {
                return;
            }
        }
    }

    /**
     * What is served to clients that wait for ever, and are just enough to keep the resource busy. Noise
     * can only lower that, so this is the best of a few windows.
     */
    private double capacity(Kind kind) throws Exception {
        double capacity = capacities.getOrDefault(kind, 0.0);
        // The window of a quick run can pass without an answer.
        for (int left = capacity == 0 ? 3 : 0; left > 0 || capacity == 0; left--) {
            if (kind == Kind.COMPUTE || kind == Kind.BACKGROUND) {
                awaitCompiler();
            }
            desk.order("serve", 0);
            Clients clients = new Clients(kind.places + 4, port, kind.path);
            capacity = Math.max(capacity, clients.finish(Trial.scaled(0.4), Trial.scaled(1)));
        }
        capacities.put(kind, capacity);
        return capacity;
    }

    /** Returns the capacity. */
    private double begin(Kind kind) throws Exception {
        double capacity = capacity(kind);
        desk.order("serve", setup == Setup.MANY_THREADS ? kind.places : 0, Desk.longestWait());
        return capacity;
    }

    /**
     * Plays the loads from the highest down, so that each meets a full queue. A window begins when the clients of the
     * higher load have left, or it would pay for them too.
     */
    private void descend(Series series, List<String> cells) throws Exception {
        double capacity = begin(series.kind());
        Callers callers = new Callers(port, series.kind().path, series.manner(), Trial.scaled(series.timeout()));
        double leadIn =
                fillQueue(callers, capacity, series.timeout()) + (series.manner().tries > 1 ? series.timeout() : 0);
        Map<String, Period> windows = new LinkedHashMap<>();
        for (String cell : cells.stream()
                .sorted(Comparator.comparingDouble(Series::load).reversed())
                .toList()) {
            double rate = Series.load(cell) * capacity;
            callers.arrive(rate, windows.isEmpty() ? leadIn : series.timeout() + SETTLING);
            windows.put(cell, callers.arrive(rate, WINDOW));
        }
        end(callers);
        windows.forEach((cell, window) -> callers.reportGoodput(cell, window, capacity));
    }

    /**
     * Queues a timeout's worth of work, which a load of 1.2 would take five timeouts to do. Returns how long it will be
     * until clients have been giving up for a while.
     */
    private static double fillQueue(Callers callers, double capacity, int timeout) {
        callers.arrive(5 * capacity, timeout / 4.0);
        return timeout + 0.5;
    }

    private void calm(String cell, Kind kind) throws Exception {
        double capacity = begin(kind);
        Callers callers = callers(kind.path, 1);
        callers.arrive(CALM * capacity, SETTLING);
        Period window = callers.arrive(CALM * capacity, 1);
        end(callers);
        callers.reportGoodput(cell, window, capacity);
    }

    private void fresh(String cell, Kind kind) throws Exception {
        double rate = CALM * begin(kind);
        recover(cell, callers(kind.path, 1), rate);
    }

    private void fall(String cell, Kind kind) throws Exception {
        double capacity = begin(kind);
        Callers callers = callers(kind.path, 1);
        callers.arrive(2 * capacity, fillQueue(callers, capacity, 1));
        recover(cell, callers, capacity / 2);
    }

    private void stall(String cell, Kind kind) throws Exception {
        double rate = CALM * begin(kind);
        desk.order("stall", Trial.scaled(2));
        Callers callers = callers(kind.path, 1);
        callers.arrive(rate, 2);
        recover(cell, callers, rate);
    }

    /** Gives the service one timeout, and then follows the fresh requests. */
    private void recover(String cell, Callers callers, double rate) throws Exception {
        callers.arrive(rate, 1);
        Period fresh = callers.arrive(rate, 1);
        callers.await();
        end(callers);
        callers.reportFate(cell, fresh);
    }

    private void neighbour(String cell, Kind kind, double load) throws Exception {
        double capacity = begin(kind);
        double leadIn = load > 1 ? 1.75 : SETTLING;
        Callers lookups = callers(Desk.LOOKUP, 1);
        Callers flood = callers(kind.path, 1);
        Thread flooding = Thread.ofPlatform().start(Trial.orDie(() -> {
            if (load > 1) {
                fillQueue(flood, capacity, 1);
            }
            flood.arrive(load * capacity, leadIn + WINDOW);
        }));
        lookups.arrive(LOOKUPS_PER_SECOND, leadIn);
        Period window = lookups.arrive(LOOKUPS_PER_SECOND, WINDOW);
        lookups.await();
        flooding.join();
        end(flood);
        lookups.reportFate(cell, window);
    }

    /** An impatient client gives up after 0.1 s, and comes back at once. */
    private void patient(String cell, Kind kind, int impatientClients) throws Exception {
        double capacity = begin(kind);
        Callers patient = callers(kind.path, 600);
        Callers impatient = callers(kind.path, 0.1);
        Thread pestering = Thread.ofPlatform().start(Trial.orDie(() -> {
            if (impatientClients > 0) {
                impatient.arrive(impatientClients * 1e9 / Trial.scaled(0.1).toNanos(), 2 * WINDOW);
            }
        }));
        Period window = patient.arrive(2 * capacity, WINDOW);
        patient.await();
        pestering.join();
        end(impatient);
        patient.reportFate(cell, window);
        patient.reportOvertaking(cell);
    }

    private Callers callers(String path, double timeout) {
        return new Callers(port, path, Manner.GET, Trial.scaled(timeout));
    }

    /** Drops the backlog, and waits until no more requests get through to their work. */
    private void end(Callers callers) throws Exception {
        desk.order("drop");
        callers.abandon();
        for (long before = -1, now; (now = desk.order("dropped")) != before; before = now) {
            Thread.sleep(Duration.ofMillis(100));
        }
    }
}
