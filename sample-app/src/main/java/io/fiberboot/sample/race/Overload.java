package io.fiberboot.sample.race;

import io.fiberboot.sample.orders.OrderBook;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.catalina.LifecycleException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks for twice as many parcels as the pool can track, first of a plain Tomcat and then of this application. */
final class Overload implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(Overload.class);
    private static final long ORDER = 1;

    enum Phase {
        THREADS,
        /** The plain Tomcat still works for clients that have left. */
        BACKLOG,
        FIBERS,
        FINISHED,
        STOPPED,
        FAILED
    }

    /**
     * The overload so far. Each list has a number for each second.
     *
     * @param sent the requests of each side's whole round
     * @param threads the plain Tomcat's answers that came in time
     * @param fibers this application's
     */
    record Report(
            Phase phase,
            boolean running,
            boolean stopping,
            List<Integer> sent,
            List<Integer> threads,
            List<Integer> fibers) {}

    private final OrderBook orders;
    private final URI application;
    private final List<Integer> plan;
    private final ImpatientClients ofThreads;
    private final ImpatientClients ofFibers;
    private volatile Phase phase = Phase.THREADS;
    private volatile boolean stopped;

    Overload(OrderBook orders, URI application, int connections, int seconds) {
        this.orders = orders;
        this.application = application;
        int capacity = (int) Duration.ofSeconds(connections).dividedBy(OrderBook.COURIER_CALL);
        // Half the capacity comes before and after, to show the normal state and the recovery.
        this.plan = IntStream.range(0, seconds)
                .mapToObj(second -> second >= seconds / 6 && second < seconds * 2 / 3 ? capacity * 2 : capacity / 2)
                .toList();
        this.ofThreads = new ImpatientClients(plan);
        this.ofFibers = new ImpatientClients(plan);
    }

    @Override
    public void run() {
        try {
            runControl();
            phase = Phase.FIBERS;
            ofFibers.run(application.resolve("parcels/" + ORDER), () -> stopped);
            phase = stopped ? Phase.STOPPED : Phase.FINISHED;
        } catch (IOException | LifecycleException | InterruptedException | RuntimeException e) {
            log.error("The overload failed", e);
            phase = Phase.FAILED;
        }
    }

    private void runControl() throws IOException, LifecycleException, InterruptedException {
        try (PlainTomcat tomcat = new PlainTomcat(orders, ORDER)) {
            ofThreads.run(tomcat.uri(), () -> stopped);
            phase = Phase.BACKLOG;
            while (tomcat.backlog() > 0) {
                Thread.sleep(OrderBook.COURIER_CALL);
            }
        }
    }

    void stop() {
        stopped = true;
    }

    Report report() {
        Phase present = phase;
        boolean running = present == Phase.THREADS || present == Phase.BACKLOG || present == Phase.FIBERS;
        return new Report(present, running, running && stopped, plan, ofThreads.answers(), ofFibers.answers());
    }
}
