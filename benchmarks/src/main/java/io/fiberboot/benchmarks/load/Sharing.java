package io.fiberboot.benchmarks.load;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.FileAppender;
import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Trial.Work;
import io.fiberboot.sync.FiberMutex;
import java.sql.SQLException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.random.RandomGenerator;
import org.slf4j.LoggerFactory;

/** What urgent and bulk work have in common, besides the processors. */
public enum Sharing {
    NOTHING,
    /** Every step writes a line to one file. */
    LOGBACK,
    /** Every step computes briefly under one lock. */
    LOCK,
    /** Every step borrows a connection for one query. */
    JDBC,
    /** The same, from the pool as the starter presents a data source bean. */
    JDBC_IN_ORDER,
    /** Every urgent step takes a lock, which a few bulk steps hold while they wait. */
    HELD_LOCK,
    /** The same, with priority inheritance. */
    HELD_MUTEX,
    /** Like {@link #HELD_LOCK}, with far fewer holders. */
    SELDOM_HELD_LOCK,
    /** The same, with priority inheritance. */
    SELDOM_HELD_MUTEX;

    /** One for each thread of the tuned pair of pools, which therefore never waits for a connection. */
    public static final int CONNECTIONS = Dispatch.poolSize(1) + Dispatch.URGENT_THREADS;

    public static final int LOCKED_MICROS = 5;

    /** At some 9,000 steps a second, this keeps a lock that is held for 1 ms about a fifth busy. */
    public static final int STEPS_PER_HOLD = 50;

    /** This keeps it below saturation even if each holder must then wait its turn behind all bulk jobs. */
    public static final int STEPS_PER_SELDOM_HOLD = 3_000;

    /** What follows the computation in each step: the use of what is shared, and the wait. */
    interface Steps {
        void urgent(Work wait) throws Exception;

        default void bulk(Work wait, RandomGenerator random) throws Exception {
            urgent(wait);
        }
    }

    Steps open() throws SQLException {
        return switch (this) {
            case NOTHING -> Work::run;
            case LOGBACK -> beforeEachWait(logToFile());
            case LOCK -> beforeEachWait(computeUnder(new ReentrantLock()));
            case JDBC -> beforeEachWait(new Database(CONNECTIONS)::query);
            case JDBC_IN_ORDER -> beforeEachWait(new Database(CONNECTIONS).asBean()::query);
            case HELD_LOCK -> heldByBulk(new ReentrantLock(), STEPS_PER_HOLD);
            case HELD_MUTEX -> heldByBulk(new FiberMutex(), STEPS_PER_HOLD);
            case SELDOM_HELD_LOCK -> heldByBulk(new ReentrantLock(), STEPS_PER_SELDOM_HOLD);
            case SELDOM_HELD_MUTEX -> heldByBulk(new FiberMutex(), STEPS_PER_SELDOM_HOLD);
        };
    }

    private static Steps beforeEachWait(Work use) {
        return wait -> {
            use.run();
            wait.run();
        };
    }

    private static Steps heldByBulk(Lock lock, int stepsPerHold) {
        Work use = computeUnder(lock);
        return new Steps() {
            @Override
            public void urgent(Work wait) throws Exception {
                use.run();
                wait.run();
            }

            @Override
            public void bulk(Work wait, RandomGenerator random) throws Exception {
                if (random.nextInt(stepsPerHold) == 0) {
                    holding(lock, wait);
                } else {
                    wait.run();
                }
            }
        };
    }

    private static Work computeUnder(Lock lock) {
        return () -> holding(lock, () -> Cpu.burn(LOCKED_MICROS));
    }

    private static void holding(Lock lock, Work work) throws Exception {
        lock.lock();
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    private static Work logToFile() {
        Logger logger = (Logger) LoggerFactory.getLogger("steps");
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(logger.getLoggerContext());
        encoder.setPattern("%date %level [%thread] %logger: %message%n");
        encoder.start();
        FileAppender<ILoggingEvent> file = new FileAppender<>();
        file.setContext(logger.getLoggerContext());
        file.setEncoder(encoder);
        file.setFile("target/steps.log");
        file.setAppend(false);
        file.start();
        if (!file.isStarted()) {
            throw new IllegalStateException("Logback cannot write to " + file.getFile());
        }
        logger.addAppender(file);
        logger.setAdditive(false);
        logger.setLevel(Level.INFO);
        return () -> logger.info("A step has ended at {}", System.nanoTime());
    }
}
