package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.Workload;
import io.fiberboot.sample.race.Measurements.Summary;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A warm-up of both contenders, then one measured round for each with the same load. */
final class Race implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(Race.class);
    private static final int FEWEST_EXPORTS = 50;
    private static final int MOST_EXPORTS = 4000;

    /** The backlog is as many exports as this machine finishes in this share of a round. */
    private static final double BACKLOG_SHARE = 0.4;

    enum Phase {
        WARM_UP,
        VIRTUAL_THREADS,
        FIBERS,
        FINISHED,
        STOPPED,
        FAILED
    }

    /**
     * The race so far.
     *
     * @param stopping whether it has been told to stop, and has yet to
     * @param seconds the length of a measured round
     * @param progress from 0 to 1
     * @param exportsInFlight the backlog of each measured round, or 0 until the warm-up has found it
     * @param leftOver the calls that a round which has ended is still waiting for
     */
    record Report(
            Phase phase,
            Workload workload,
            boolean running,
            boolean stopping,
            long seconds,
            double progress,
            int exportsInFlight,
            int leftOver,
            @Nullable Summary virtualThreads,
            @Nullable Summary fibers) {}

    private final Contender virtualThreads;
    private final Contender fibers;
    private final Workload workload;
    private final Duration roundLength;
    private final Duration warmUpLength;
    private final List<Round> rounds = new CopyOnWriteArrayList<>();
    private volatile Phase phase = Phase.WARM_UP;
    private volatile boolean stopped;
    private volatile int exportsInFlight;
    private volatile @Nullable Round onVirtualThreads;
    private volatile @Nullable Round onFibers;

    Race(Contender virtualThreads, Contender fibers, Workload workload, Duration roundLength) {
        this.virtualThreads = virtualThreads;
        this.fibers = fibers;
        this.workload = workload;
        this.roundLength = roundLength;
        this.warmUpLength = roundLength.dividedBy(4);
    }

    @Override
    public void run() {
        try {
            runRounds();
            phase = stopped ? Phase.STOPPED : Phase.FINISHED;
        } catch (InterruptedException | RuntimeException e) {
            log.error("The race failed", e);
            phase = Phase.FAILED;
        }
    }

    private void runRounds() throws InterruptedException {
        // Otherwise the first contender would pay for the compilation of the code that both run.
        begin(fibers, FEWEST_EXPORTS, warmUpLength).run(this::isStopped);
        Round gauge = begin(virtualThreads, FEWEST_EXPORTS, warmUpLength);
        gauge.run(this::isStopped);
        double backlog = gauge.summary(warmUpLength).exportsPerSecond() * roundLength.toSeconds() * BACKLOG_SHARE;
        exportsInFlight = Math.clamp(Math.round(backlog / 10) * 10, FEWEST_EXPORTS, MOST_EXPORTS);

        if (!stopped) {
            Round round = begin(virtualThreads, exportsInFlight, roundLength);
            onVirtualThreads = round;
            phase = Phase.VIRTUAL_THREADS;
            round.run(this::isStopped);
        }
        if (!stopped) {
            Round round = begin(fibers, exportsInFlight, roundLength);
            onFibers = round;
            phase = Phase.FIBERS;
            round.run(this::isStopped);
        }
    }

    private Round begin(Contender contender, int exports, Duration length) {
        Round round = new Round(contender, workload, exports, length);
        rounds.add(round);
        return round;
    }

    void stop() {
        stopped = true;
    }

    boolean isRunning() {
        return isUnderWay(phase);
    }

    Report report() {
        Phase present = phase;
        long loaded =
                rounds.stream().mapToLong(round -> round.loadedFor().toNanos()).sum();
        long planned = warmUpLength.plus(roundLength).multipliedBy(2).toNanos();
        int leftOver = rounds.stream()
                .filter(Round::isWindingDown)
                .mapToInt(Round::unfinished)
                .sum();
        // A whole round is not to be compared with the part of one.
        Round last = onFibers;
        Duration compared = stopped && last != null ? last.loadedFor() : roundLength;
        return new Report(
                present,
                workload,
                isUnderWay(present),
                isUnderWay(present) && stopped,
                roundLength.toSeconds(),
                (double) loaded / planned,
                exportsInFlight,
                leftOver,
                summaryOf(onVirtualThreads, compared),
                summaryOf(last, compared));
    }

    private boolean isStopped() {
        return stopped;
    }

    private static boolean isUnderWay(Phase phase) {
        return phase == Phase.WARM_UP || phase == Phase.VIRTUAL_THREADS || phase == Phase.FIBERS;
    }

    private static @Nullable Summary summaryOf(@Nullable Round round, Duration atMost) {
        return round == null ? null : round.summary(atMost);
    }
}
