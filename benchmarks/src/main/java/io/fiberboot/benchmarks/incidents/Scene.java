package io.fiberboot.benchmarks.incidents;

import io.fiberboot.benchmarks.trial.Connection;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What a script can do. Clients run beside the script, and whatever it has started ends with the scene. */
final class Scene implements AutoCloseable {
    private final Side side;
    private final StoreProcess store;
    private final Database database;
    private final Tally tally = new Tally();
    private final Queue<Thread> clients = new ConcurrentLinkedQueue<>();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private int port;

    Scene(Side side, StoreProcess store, Database database) {
        this.side = side;
        this.store = store;
        this.database = database;
    }

    Side side() {
        return side;
    }

    Database database() {
        return database;
    }

    Tally tally() {
        return tally;
    }

    /** Starts an instance of the application, lets its pool fill, and returns its port. Requests go to the latest. */
    int start(String... settings) throws IOException, InterruptedException {
        return startWith(Incidents.LOOKUP, settings);
    }

    /** Takes the path of the first requests. */
    int startWith(String path, String... settings) throws IOException, InterruptedException {
        startCold(settings);
        Connection first = new Connection(port);
        int status = first.get(path);
        first.close();
        if (status != 200) {
            throw new IOException("The application answered its first request with " + status);
        }
        requests(path).ignored().fromClients(2, 0.4);
        awaitClients();
        return port;
    }

    void startCold(String... settings) throws IOException {
        List<String> all = new ArrayList<>(List.of(side.setting, database.direct()));
        all.addAll(List.of(settings));
        int started = store.start(all);
        opened.push(() -> stop(started));
        port = started;
    }

    void stop(int instance) throws IOException {
        store.stop(instance);
    }

    Traffic requests(String path) {
        return new Traffic(port, path, tally, this::startClient);
    }

    /** Starts them over half a second. Only their failures count. */
    void slowClients(SlowClient client, int count, double seconds) {
        int target = port;
        for (int index = 0; index < count; index++) {
            Duration delay = Trial.scaled(0.5 * index / count);
            startClient(() -> {
                Thread.sleep(delay);
                tally.countOutcome(client.statusAfter(target, Trial.scaled(seconds)));
            });
        }
    }

    Relay relay() throws IOException {
        Relay relay = new Relay(database.address());
        opened.push(relay);
        return relay;
    }

    /** Returns the port of a server that lets clients connect, and never answers. */
    int hungServer() throws IOException {
        ServerSocket server = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress());
        opened.push(server);
        return server.getLocalPort();
    }

    void pauseJvm(double seconds) throws IOException, InterruptedException {
        store.pause(Trial.scaled(seconds));
    }

    void sleep(double seconds) throws InterruptedException {
        Thread.sleep(Trial.scaled(seconds));
    }

    private void startClient(Trial.Work client) {
        clients.add(Thread.startVirtualThread(Trial.orDie(client)));
    }

    void awaitClients() throws InterruptedException {
        for (Thread client; (client = clients.poll()) != null; ) {
            client.join();
        }
    }

    @Override
    public void close() {
        opened.forEach(resource -> Trial.orDie(resource::close).run());
    }
}
