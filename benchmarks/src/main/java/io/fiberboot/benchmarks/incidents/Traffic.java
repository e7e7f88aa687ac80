package io.fiberboot.benchmarks.incidents;

import io.fiberboot.benchmarks.trial.Arrivals;
import io.fiberboot.benchmarks.trial.Connection;
import io.fiberboot.benchmarks.trial.Trial;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** Requests for one path. A script says how they count, and then how they are sent, which returns at once. */
final class Traffic {
    private final String path;
    private final Consumer<Trial.Work> clients;
    private int port;
    private Tally tally;
    private Duration patience = Duration.ofSeconds(10);
    private int worth = 1;
    private IntPredicate timed = _ -> true;

    Traffic(int port, String path, Tally tally, Consumer<Trial.Work> clients) {
        this.port = port;
        this.path = path;
        this.tally = tally;
        this.clients = clients;
    }

    Traffic to(int instance) {
        port = instance;
        return this;
    }

    /** A client closes its connection this long after its request was due. */
    Traffic givingUpAfter(double seconds) {
        patience = Trial.scaled(seconds);
        return this;
    }

    /** Sets what a served request adds to the useful throughput. */
    Traffic countedAs(int units) {
        worth = units;
        return this;
    }

    Traffic untimed() {
        timed = _ -> false;
        return this;
    }

    /** Keeps a mass of quick refusals from hiding how long the others took. */
    Traffic timedIfServed() {
        timed = status -> status == Tally.SERVED;
        return this;
    }

    /** Only their failures count. */
    Traffic inBackground() {
        return countedAs(0).untimed();
    }

    Traffic ignored() {
        tally = new Tally();
        return this;
    }

    /** Sends each on a connection of its own, which it then closes. */
    void atOnce(int count) {
        long due = System.nanoTime();
        for (int index = 0; index < count; index++) {
            clients.accept(() -> {
                Connection connection = new Connection(port);
                send(connection, due);
                connection.close();
            });
        }
    }

    /** Sends at a fixed rate, however slow the answers, and times each request from when it was due. */
    void perSecond(int rate, double seconds) {
        long start = System.nanoTime();
        long end = start + Trial.scaled(seconds).toNanos();
        if (worth > 0) {
            tally.cover(start, end);
        }
        clients.accept(() -> {
            Arrivals arrivals = new Arrivals(port, this::send);
            arrivals.send(rate, start, end);
            arrivals.await();
        });
    }

    /** Has each client send its next request as soon as it has an answer of any kind. */
    void fromClients(int count, double seconds) {
        long end = System.nanoTime() + Trial.scaled(seconds).toNanos();
        for (int index = 0; index < count; index++) {
            clients.accept(() -> {
                Connection connection = new Connection(port);
                for (long now; (now = System.nanoTime()) - end < 0; ) {
                    send(connection, now);
                }
                connection.close();
            });
        }
    }

    private void send(Connection connection, long due) {
        int status = connection.get(path, due + patience.toNanos());
        long now = System.nanoTime();
        tally.countOutcome(status);
        if (worth > 0) {
            tally.cover(due, status == Tally.SERVED ? now : due);
            tally.countUseful(status == Tally.SERVED ? worth : 0);
        }
        if (timed.test(status)) {
            tally.time(now - due);
        }
    }
}
