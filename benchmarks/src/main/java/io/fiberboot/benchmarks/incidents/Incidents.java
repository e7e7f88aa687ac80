package io.fiberboot.benchmarks.incidents;

import io.fiberboot.benchmarks.incidents.Chain.Bottleneck;
import io.fiberboot.benchmarks.trial.Trial;
import java.time.Duration;
import java.util.List;

/** The scripts. Their times are in seconds, which {@code --window} scales; those in a path are in milliseconds. */
public final class Incidents {
    /** A lookup by primary key, which stands for the work that an incident should leave alone. */
    static final String LOOKUP = "/lookup";

    private static final String HEALTH = "/actuator/health";

    private Incidents() {}

    public static List<Incident> all() {
        return List.of(
                new Incident("row-lock", "Nine requests wait on a locked row", Incidents::rowLock),
                new Incident("slow-database", "The database is slow for 3 s", Incidents::slowDatabase),
                new Incident("fail-fast", "A `connection-timeout` of 250 ms", Incidents::failFast),
                new Incident("small-pool/2", "A busy pool of 2", scene -> smallPool(scene, 2)),
                new Incident("small-pool/4", "A busy pool of 4", scene -> smallPool(scene, 4)),
                new Incident("small-pool/10", "A busy pool of 10", scene -> smallPool(scene, 10)),
                new Incident("small-pool/shared", "The same, just after another route's use", Incidents::sharedPool),
                new Incident("imports", "Imports at -10 beside queries", Incidents::imports).withLeastThroughput(0.7),
                new Incident("plain-threads", "`@FiberAsync` calls beside plain threads", Incidents::plainThreads),
                new Incident("refusal-storm", "Refused clients come back at once", Incidents::refusalStorm),
                new Incident("max-connections", "More clients than `max-connections`", Incidents::maxConnections),
                new Incident("clients-leave", "Clients leave asynchronous responses", Incidents::clientsLeave),
                new Incident("database/restart", "The database restarts", Incidents::restart),
                new Incident("database/fail-over", "The database fails over", Incidents::failOver),
                new Incident("hung-upstream/few", "An upstream hangs 100 requests", scene -> hungUpstream(scene, 50)),
                new Incident("hung-upstream/many", "An upstream hangs 400 requests", scene -> hungUpstream(scene, 200)),
                new Incident("outgoing/unmarked", "Unmarked calls fill an HTTP pool", Incidents::unmarkedCalls),
                new Incident("outgoing/pool", "Exports fill an HTTP pool", scene -> exports(scene, Bottleneck.POOL))
                        .withLeastThroughput(0.7),
                new Incident(
                                "outgoing/next-service",
                                "Exports fill the next service",
                                scene -> exports(scene, Bottleneck.CONNECTIONS))
                        .withLeastThroughput(0.7),
                new Incident("outgoing/nested", "Calls inside open responses", Incidents::nestedCalls),
                new Incident("slow-clients/uploads", "Slow uploads", scene -> slowClients(scene, SlowClient::upload)),
                new Incident("slow-clients/readers", "Slow readers", scene -> slowClients(scene, SlowClient::download)),
                new Incident("pause", "The JVM pauses for 2 s", Incidents::pause),
                new Incident("requires-new", "A burst of `REQUIRES_NEW`", Incidents::requiresNew),
                new Incident("leak", "Nine of ten connections leak", Incidents::leak),
                new Incident("rolling-shutdown", "A rolling shutdown", Incidents::rollingShutdown),
                new Incident("unmarked-flood", "A flood that nobody marked", Incidents::unmarkedFlood).spared(),
                new Incident("noisy-tenant", "A tenant floods past the capacity", Incidents::noisyTenant).spared(),
                new Incident("health-check", "Health checks while one route holds the pool", Incidents::healthCheck)
                        .spared(),
                new Incident("overload", "Twice the capacity, with timeouts", Incidents::overload),
                new Incident("stale-backlog", "A backlog whose clients have left", Incidents::staleBacklog).spared(),
                new Incident("cold-start", "A cold start under load", Incidents::coldStart).cold());
    }

    private static void rowLock(Scene scene) throws Exception {
        scene.start(connectionTimeout(1));
        try (AutoCloseable _ = scene.database().lockRow()) {
            scene.requests("/update").inBackground().atOnce(9);
            scene.sleep(0.2);
            scene.requests(LOOKUP).perSecond(200, 2.5);
            scene.sleep(2.5);
        }
    }

    private static void slowDatabase(Scene scene) throws Exception {
        scene.start(connectionTimeout(1));
        scene.database().setDelay(Duration.ofMillis(40));
        scene.requests("/delayed").givingUpAfter(3).perSecond(200, 8);
        scene.sleep(1);
        scene.database().setDelay(Trial.scaled(1));
        scene.sleep(3);
        scene.database().setDelay(Duration.ofMillis(40));
    }

    private static void failFast(Scene scene) throws Exception {
        scene.start(poolSize(4), connectionTimeout(0.25));
        for (int burst = 0; burst < 3; burst++) {
            scene.requests("/query/200").atOnce(100);
            scene.sleep(0.7);
        }
    }

    private static void smallPool(Scene scene, int size) throws Exception {
        scene.startWith("/query/0", poolSize(size));
        scene.requests("/query/20").fromClients(20, 2);
    }

    private static void sharedPool(Scene scene) throws Exception {
        scene.start();
        scene.requests("/query/20").fromClients(20, 2);
    }

    private static void imports(Scene scene) throws Exception {
        scene.start(poolSize(4));
        scene.requests("/import")
                .countedAs(Endpoints.IMPORT_STATEMENTS)
                .untimed()
                .fromClients(20, 3);
        scene.requests("/query/10").perSecond(100, 3);
    }

    private static void plainThreads(Scene scene) throws Exception {
        scene.start(poolSize(4));
        scene.requests("/threads/" + Trial.scaled(3.2).toMillis())
                .inBackground()
                .atOnce(1);
        scene.sleep(0.2);
        scene.requests("/call").fromClients(Endpoints.PLAIN_THREADS, 3);
    }

    private static void refusalStorm(Scene scene) throws Exception {
        scene.startWith("/query/0", capacityOf150(scene));
        scene.requests("/query/10").ignored().fromClients(400, 1.5);
        scene.awaitClients();
        scene.requests("/query/10").timedIfServed().fromClients(400, 3);
    }

    private static void maxConnections(Scene scene) throws Exception {
        scene.start("server.tomcat.max-connections=10");
        for (int burst = 0; burst < 3; burst++) {
            scene.requests("/query/100").atOnce(20);
            scene.sleep(0.4);
        }
    }

    /** The capacity is small, so that places which are not returned are soon missed. */
    private static void clientsLeave(Scene scene) throws Exception {
        scene.start("fiber.web.capacity=48");
        List<String> paths = List.of("/events", "/stream", "/future");
        for (String path : paths) {
            scene.requests(path).ignored().givingUpAfter(0).perSecond(60, 1.5);
            scene.requests(path).ignored().givingUpAfter(0.03).perSecond(10, 1.5);
        }
        scene.sleep(1.7);
        paths.forEach(path -> scene.requests(path).perSecond(30, 1.5));
    }

    private static void restart(Scene scene) throws Exception {
        Relay relay = scene.relay();
        scene.start(scene.database().through(relay), connectionTimeout(1));
        scene.requests("/query/10").givingUpAfter(2).perSecond(200, 6);
        scene.sleep(1);
        relay.cut();
        scene.sleep(1.7);
        relay.restore();
    }

    /** The old server falls silent, and only the driver's timeout ends the wait for it. */
    private static void failOver(Scene scene) throws Exception {
        Relay relay = scene.relay();
        long socketTimeout = Math.max(1, Trial.scaled(2).toSeconds());
        scene.start(scene.database().through(relay) + "&socketTimeout=" + socketTimeout, connectionTimeout(1));
        scene.requests("/query/10").givingUpAfter(3).perSecond(200, 5);
        scene.sleep(1);
        relay.silenceOpenConnections();
    }

    private static void hungUpstream(Scene scene, int rate) throws Exception {
        scene.start();
        String path =
                "/upstream/%d/%d".formatted(scene.hungServer(), Trial.scaled(2).toMillis());
        scene.requests(path).inBackground().perSecond(rate, 2);
        scene.requests(LOOKUP).givingUpAfter(2).perSecond(200, 3.5);
    }

    private static void unmarkedCalls(Scene scene) throws Exception {
        scene.start(Outgoing.calling(scene.start()));
        scene.requests("/quote/small/wait/10").fromClients(20, 2);
    }

    private static void exports(Scene scene, Bottleneck bottleneck) throws Exception {
        scene.start(Outgoing.calling(scene.start()));
        scene.requests(bottleneck.export("")).untimed().fromClients(20, 2.5);
        scene.sleep(0.5);
        scene.requests(bottleneck.quote()).countedAs(0).perSecond(100, 2);
    }

    /** One client more could take the last of the pool's five connections, and the control would hang. */
    private static void nestedCalls(Scene scene) throws Exception {
        scene.start(Outgoing.calling(scene.start()));
        scene.requests("/export/nested").fromClients(4, 2);
    }

    private static void slowClients(Scene scene, SlowClient client) throws Exception {
        scene.start();
        scene.slowClients(client, 100, 2.5);
        scene.requests(LOOKUP).perSecond(200, 3);
    }

    /** The pause outlasts the connection-timeout, as a long collection or a frozen container does. */
    private static void pause(Scene scene) throws Exception {
        scene.start(connectionTimeout(1));
        scene.requests("/query/10").perSecond(200, 4.5);
        scene.sleep(1);
        scene.pauseJvm(2);
    }

    private static void requiresNew(Scene scene) throws Exception {
        scene.start(connectionTimeout(1));
        scene.requests(LOOKUP).perSecond(200, 3.5);
        for (int burst = 0; burst < 2; burst++) {
            scene.sleep(0.3);
            scene.requests("/requires-new").atOnce(100);
            scene.sleep(1.3);
        }
    }

    private static void leak(Scene scene) throws Exception {
        scene.start(connectionTimeout(1));
        scene.requests(LOOKUP).perSecond(200, 3);
        for (int leak = 0; leak < 9; leak++) {
            scene.requests("/leak").inBackground().atOnce(1);
            scene.sleep(0.15);
        }
    }

    /** The old instance stops while it has a backlog, and its traffic goes to the new one, as behind a balancer. */
    private static void rollingShutdown(Scene scene) throws Exception {
        int next = scene.start("server.shutdown=graceful");
        int old = scene.start("server.shutdown=graceful");
        scene.requests("/query/40").to(old).perSecond(200, 1);
        scene.sleep(0.7);
        scene.requests("/query/100").to(old).atOnce(100);
        scene.sleep(0.3);
        scene.requests("/query/40").to(next).perSecond(200, 2);
        scene.sleep(0.2);
        scene.stop(old);
    }

    private static void unmarkedFlood(Scene scene) throws Exception {
        scene.start();
        scene.requests("/burn/50").inBackground().fromClients(40, 2.5);
        scene.requests(LOOKUP).perSecond(200, 2.5);
    }

    private static void noisyTenant(Scene scene) throws Exception {
        scene.start("store.tenants=true", capacityOf150(scene));
        scene.requests("/query/50?tenant=noisy").ignored().perSecond(600, 3);
        scene.sleep(0.7);
        scene.requests("/query/50?tenant=quiet").perSecond(20, 2);
    }

    /** The first check starts the actuator's machinery, and is not counted. */
    private static void healthCheck(Scene scene) throws Exception {
        scene.start();
        scene.requests(HEALTH).ignored().atOnce(1);
        scene.awaitClients();
        scene.requests("/idle-transaction/200").inBackground().fromClients(80, 2.5);
        scene.requests(HEALTH).givingUpAfter(1).perSecond(10, 2.5);
    }

    private static void overload(Scene scene) throws Exception {
        scene.start();
        scene.requests("/query/50").givingUpAfter(1).timedIfServed().perSecond(400, 5);
    }

    private static void staleBacklog(Scene scene) throws Exception {
        scene.start(poolSize(4));
        try (AutoCloseable _ = scene.database().lockRow()) {
            scene.requests("/behind-lock").ignored().givingUpAfter(1).perSecond(200, 1.5);
            scene.sleep(2.6);
        }
        scene.requests("/behind-lock").givingUpAfter(1).perSecond(20, 1.5);
    }

    private static void coldStart(Scene scene) throws Exception {
        scene.startCold();
        scene.requests(LOOKUP).perSecond(200, 4);
    }

    /** Requests at priority 0 get three quarters of the capacity, so the control's semaphore has as many permits. */
    private static String capacityOf150(Scene scene) {
        return scene.side() == Side.STARTER ? "fiber.web.capacity=200" : "store.semaphore=150";
    }

    private static String poolSize(int connections) {
        return "spring.datasource.hikari.maximum-pool-size=" + connections;
    }

    /** HikariCP accepts none under 250 ms. */
    private static String connectionTimeout(double seconds) {
        return "spring.datasource.hikari.connection-timeout="
                + Math.max(250, Trial.scaled(seconds).toMillis());
    }
}
