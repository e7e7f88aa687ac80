package io.fiberboot.benchmarks;

import static io.fiberboot.benchmarks.Names.JDK;
import static io.fiberboot.benchmarks.harness.Target.atMost;
import static io.fiberboot.benchmarks.micro.Contenders.BARE_EXECUTOR;
import static io.fiberboot.benchmarks.micro.Contenders.KOTLIN;
import static io.fiberboot.benchmarks.micro.Contenders.ROUND_ROBIN;
import static io.fiberboot.benchmarks.micro.Contenders.SHARED_WORK;
import static io.fiberboot.benchmarks.micro.Contenders.VIRTUAL_THREADS;
import static io.fiberboot.benchmarks.micro.Contenders.WORK_STEALING;
import static io.fiberboot.benchmarks.trial.Metric.BYTES;
import static io.fiberboot.benchmarks.trial.Metric.MILLIS;
import static io.fiberboot.benchmarks.trial.Metric.NANOS;
import static io.fiberboot.benchmarks.trial.Trial.THREADS;

import io.fiberboot.benchmarks.harness.Entry;
import io.fiberboot.benchmarks.harness.Probe;
import io.fiberboot.benchmarks.harness.Row;
import io.fiberboot.benchmarks.harness.Table;
import io.fiberboot.benchmarks.harness.Target;
import io.fiberboot.benchmarks.harness.Toolchain;
import io.fiberboot.benchmarks.micro.Backlog;
import io.fiberboot.benchmarks.micro.Contenders;
import io.fiberboot.benchmarks.micro.Footprint;
import io.fiberboot.benchmarks.micro.Order;
import io.fiberboot.benchmarks.micro.Promote;
import io.fiberboot.benchmarks.micro.Skynet;
import io.fiberboot.benchmarks.micro.Spawn;
import io.fiberboot.benchmarks.micro.Wake;
import io.fiberboot.benchmarks.micro.Yield;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** The suites {@code micro}, {@code skynet}, {@code memory} and {@code scale}. */
final class MicroTables {
    private static final String GO = "Go";
    private static final String BASELINE = "Baseline";

    private MicroTables() {}

    static List<Table> all() {
        return List.of(operations(), skynet(), memory(), scale());
    }

    private static Table operations() {
        Probe yielding = on(Yield.class, 1).apply(ROUND_ROBIN);
        return new Table(
                "Single operations",
                """
                Ours is round-robin on one thread and shared-work on two. Each peer gets as many threads. A wake-up is
                `LockSupport.unpark` and `park` for us and for virtual threads, and a channel for the others. Go has no
                outside, so its main goroutine spawns. The bare executor runs virtual threads from an `ArrayDeque` and
                does nothing else: it is the JDK's part of our figure.
                """,
                List.of(
                        new Row(
                                "micro/yield",
                                "Yield, 100 tasks, one thread",
                                NANOS,
                                yielding,
                                peersAndFloor(Yield.class, 1, Toolchain.values()),
                                atMost(0.9, JDK)),
                        // One object in 16 yields would make a byte. JMH's own objects stay below this.
                        new Row(
                                "micro/yield",
                                "Allocation of a yield",
                                BYTES,
                                yielding,
                                peers(Yield.class, 1),
                                atMost(0.5)),
                        new Row(
                                "micro/wake",
                                "Two tasks wake each other, one thread",
                                NANOS,
                                on(Wake.class, 1).apply(ROUND_ROBIN),
                                peersAndFloor(Wake.class, 1, Toolchain.values()),
                                atMost(0.9, JDK)),
                        spawn(ROUND_ROBIN, 1, "one thread"),
                        spawn(SHARED_WORK, THREADS, "two threads")));
    }

    private static Row spawn(Contenders ours, int threads, String work) {
        return new Row(
                "micro/spawn/" + Names.of(ours),
                "Spawn from outside and finish, " + work,
                NANOS,
                on(Spawn.class, threads).apply(ours),
                peersAndFloor(Spawn.class, threads, Toolchain.GO),
                atMost(1, JDK));
    }

    private static Table skynet() {
        List<Row> rows = new ArrayList<>();
        for (Contenders algorithm : List.of(WORK_STEALING, SHARED_WORK, ROUND_ROBIN)) {
            for (Order order : Order.values()) {
                rows.add(new Row(
                        "skynet/" + Names.of(algorithm) + "/" + Names.of(order),
                        Names.of(algorithm) + ", "
                                + (order == Order.DEPTH ? "post with priority = depth" : Names.of(order)),
                        MILLIS,
                        on(Skynet.class, THREADS).apply(algorithm).with("order", order),
                        peers(Skynet.class, THREADS, Toolchain.values()),
                        atMost(0.6, JDK),
                        atMost(1, GO)));
            }
        }
        return new Table("Skynet", """
                A million leaves, ten children to a node, two threads; each node joins its children and the sum is
                checked. The peers are measured once for all rows. Boost.Fiber uses work stealing, dispatch and 16 KB stacks.
                """, rows);
    }

    private static Table memory() {
        Function<Contenders, Probe> parked = contender -> Probe.program(Footprint.class, 1, contender, "parked");
        Function<Contenders, Probe> queued = contender -> Probe.program(Footprint.class, 1, contender, "queued");
        return new Table(
                "Memory",
                "The growth of the live heap for each of 100,000 tasks, the stack included.",
                List.of(
                        new Row(
                                "memory/parked",
                                "Parked",
                                BYTES,
                                parked.apply(ROUND_ROBIN),
                                jvmPeers(parked),
                                atMost(1.3, JDK)),
                        new Row(
                                "memory/queued",
                                "Not yet started",
                                BYTES,
                                queued.apply(ROUND_ROBIN),
                                jvmPeers(queued),
                                atMost(250))));
    }

    private static Table scale() {
        Probe.Jmh yielding = on(Yield.class, 1).apply(ROUND_ROBIN);
        Probe.Jmh backlog = Probe.jmh(Backlog.class, 1);
        Probe.Jmh promote = Probe.jmh(Promote.class, 1);
        return new Table(
                "Scale",
                """
                One round-robin thread, against itself. A promotion moves a random ready fiber to another priority, and
                includes the carrier's work in the queue.
                """,
                List.of(
                        against("yield", "Yield among 1,000 fibers; baseline 100", yielding, "tasks", 1_000),
                        against(
                                "backlog/fibers",
                                "Queue and run one of 100,000; baseline 10,000",
                                backlog,
                                "tasks",
                                100_000),
                        against(
                                "backlog/priorities",
                                "Queue and run one of 10,000, all of distinct priority; baseline all equal",
                                backlog,
                                "priorities",
                                10_000),
                        against(
                                "promote/fibers",
                                "Promote one of 100,000; baseline 10,000",
                                promote,
                                "tasks",
                                100_000,
                                atMost(2, BASELINE)),
                        against(
                                "promote/priorities",
                                "Promote one of 10,000, among 10,000 priorities; baseline two",
                                promote,
                                "priorities",
                                10_000)));
    }

    private static Row against(
            String name, String work, Probe.Jmh baseline, String parameter, int value, Target... targets) {
        return new Row(
                "scale/" + name,
                work,
                NANOS,
                baseline.with(parameter, value),
                List.of(new Entry(BASELINE, baseline)),
                targets);
    }

    private static Function<Contenders, Probe.Jmh> on(Class<?> benchmark, int threads) {
        return contender -> Probe.jmh(benchmark, threads).with("contender", contender);
    }

    private static List<Entry> peersAndFloor(Class<?> benchmark, int threads, Toolchain... toolchains) {
        List<Entry> entries = peers(benchmark, threads, toolchains);
        Probe bare =
                on(benchmark, threads).apply(BARE_EXECUTOR).withFlag("--add-opens=java.base/java.lang=ALL-UNNAMED");
        entries.add(1, new Entry("Bare executor", bare));
        return entries;
    }

    private static List<Entry> peers(Class<?> benchmark, int threads, Toolchain... toolchains) {
        List<Entry> peers = new ArrayList<>(jvmPeers(on(benchmark, threads)));
        String work = benchmark.getSimpleName().toLowerCase(Locale.ROOT);
        for (Toolchain toolchain : toolchains) {
            peers.add(new Entry(
                    toolchain == Toolchain.GO ? GO : "Boost.Fiber", new Probe.Native(toolchain, threads, work)));
        }
        return peers;
    }

    private static List<Entry> jvmPeers(Function<Contenders, ? extends Probe> probe) {
        return List.of(new Entry(JDK, probe.apply(VIRTUAL_THREADS)), new Entry("Kotlin", probe.apply(KOTLIN)));
    }
}
