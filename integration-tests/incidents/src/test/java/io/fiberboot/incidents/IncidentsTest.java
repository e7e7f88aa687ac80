package io.fiberboot.incidents;

import static io.fiberboot.incidents.StoreProcess.POOL_SIZE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/** One application lives through all of these, and must be whole again after each. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class IncidentsTest {
    private static final String SERVED = "200 primary";
    private static final String POOLS_TIMEOUT = "SQLTransientConnectionException";

    /** More than Tomcat has threads. */
    private static final int CROWD = 250;

    /** The least that HikariCP accepts. */
    private static final Duration SHORT = Duration.ofMillis(250);

    /** Longer than a test may take, so that one which passes has not been helped by a timeout. */
    private static final Duration LONG = Duration.ofMinutes(5);

    private static Database database;
    private static Upstream upstream;
    private static StoreProcess store;

    @BeforeAll
    static void start() throws Exception {
        database = new Database("primary");
        upstream = new Upstream();
        store = new StoreProcess(database.url(), upstream.uri());
    }

    @AfterAll
    static void stop() {
        store.close();
        upstream.close();
        database.close();
    }

    @AfterEach
    void recover() {
        upstream.recover();
    }

    @Test
    @Order(1)
    void burstThatIsTheFirstThingAJvmSeesIsServed() {
        List<CompletableFuture<String>> queries = store.send(100, "/query");
        List<CompletableFuture<String>> transactions = store.send(20, "/transaction");

        assertThat(answers(queries)).containsOnly(SERVED);
        assertThat(answers(transactions)).containsOnly(SERVED);
        assertWhole();
    }

    @Test
    void requestsFailWithThePoolsExceptionWhileTheDatabaseIsDownAndAreServedOnceItIsBack() throws Exception {
        List<CompletableFuture<String>> holders = holdEveryConnection("/transaction");
        database.stop();
        try {
            setConnectionTimeout(SHORT);
            upstream.recover();
            assertThat(answers(holders)).allMatch(answer -> answer.startsWith("500"));
            assertThat(answers(store.send(20, "/query"))).allMatch(answer -> answer.contains(POOLS_TIMEOUT));
        } finally {
            database.start("primary");
        }

        assertWhole();
    }

    @Test
    void requestsThatWaitThroughAFailOverAreServedByTheStandby() throws Exception {
        List<CompletableFuture<String>> holders = holdEveryConnection("/transaction");
        List<CompletableFuture<String>> waiters = store.send(20, "/query");
        awaitInProgress(POOL_SIZE + 20);

        database.stop();
        database.start("standby");
        upstream.recover();

        assertThat(answers(holders)).allMatch(answer -> answer.startsWith("500"));
        assertThat(answers(waiters)).containsOnly("200 standby");

        holders = holdEveryConnection("/transaction");
        database.stop();
        database.start("primary");
        upstream.recover();
        assertThat(answers(holders)).allMatch(answer -> answer.startsWith("500"));
        assertWhole();
    }

    @Test
    void hungUpstreamHoldsUpOnlyItsOwnCallers() throws Exception {
        upstream.hang();
        List<CompletableFuture<String>> callers = store.send(CROWD, "/upstream");
        eventually().until(() -> upstream.callers() == CROWD);

        assertThat(store.get("/query")).isEqualTo(SERVED);

        upstream.recover();
        assertThat(answers(callers)).containsOnly("200 upstream");
        assertWhole();
    }

    @Test
    void stalledUploadsHoldUpNobodyAndThenArriveWholeOrEnd() throws Exception {
        List<Socket> uploads = stall(CROWD, "POST /upload", 1000);

        assertThat(store.get("/query")).isEqualTo(SERVED);

        for (Socket upload : leaveAllBut(10, uploads)) {
            try (upload) {
                upload.getOutputStream().write(new byte[1000]);
                assertThat(read(upload)).startsWith("HTTP/1.1 200").endsWith("1000 bytes");
            }
        }
        assertWhole();
    }

    @Test
    void stalledReadersHoldUpNobodyAndThenGetAllOrEnd() throws Exception {
        List<Socket> readers = stall(12, "GET /download", 0);

        assertThat(store.get("/query")).isEqualTo(SERVED);

        for (Socket reader : leaveAllBut(2, readers)) {
            try (reader) {
                String response = read(reader);
                assertThat(response.length() - response.indexOf("\r\n\r\n") - 4).isEqualTo(Store.DOWNLOAD_BYTES);
            }
        }
        assertWhole();
    }

    @Test
    void pauseOfTheJvmFailsNeitherHoldersNorWaitersNorNewcomers() throws Exception {
        List<CompletableFuture<String>> requests = new ArrayList<>(holdEveryConnection("/transaction"));
        requests.addAll(store.send(20, "/query"));
        awaitInProgress(POOL_SIZE + 20);

        store.signal("STOP");
        try {
            upstream.recover();
            requests.addAll(store.send(100, "/query"));
            // This also makes the pause longer than any period in which the starter looks for progress.
            assertThatThrownBy(() -> requests.getLast().get(2, TimeUnit.SECONDS))
                    .isInstanceOf(TimeoutException.class);
        } finally {
            store.signal("CONT");
        }

        assertThat(answers(requests)).containsOnly(SERVED);
        assertWhole();
    }

    @Test
    void leakTakesOnlyTheConnectionsThatLeaked() {
        setConnectionTimeout(LONG);
        try {
            assertThat(answers(store.send(POOL_SIZE - 1, "/leak"))).containsOnly("200 true");
            assertThat(answers(store.send(20, "/query"))).containsOnly(SERVED);

            assertThat(store.get("/leak")).isEqualTo("200 true");
            setConnectionTimeout(SHORT);
            assertThat(answers(store.send(20, "/query"))).allMatch(answer -> answer.contains(POOLS_TIMEOUT));
        } finally {
            store.get("/close-leaked");
        }
        assertWhole();
    }

    /** It comes late, as the pool keeps a connection for nested transactions from then on. */
    @Test
    @Order(Integer.MAX_VALUE - 1)
    void burstOfRequiresNewThatFillsThePoolEndsByThePoolsTimeoutAndTheNextIsServed() throws Exception {
        List<CompletableFuture<String>> first = holdEveryConnection("/requires-new");
        setConnectionTimeout(SHORT);
        upstream.recover();

        assertThat(answers(first))
                .anyMatch(answer -> answer.contains(POOLS_TIMEOUT))
                .allMatch(answer -> answer.equals(SERVED) || answer.contains(POOLS_TIMEOUT));

        setConnectionTimeout(LONG);
        assertThat(answers(store.send(50, "/requires-new"))).containsOnly(SERVED);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void terminatedInstanceTakesNoMoreAndFinishesWhatItHas() throws Exception {
        setConnectionTimeout(LONG);
        upstream.hang();
        List<CompletableFuture<String>> requests = store.send(30, "/transaction");
        awaitInProgress(30);

        store.signal("TERM");
        eventually().until(() -> !store.acceptsConnections());
        upstream.recover();

        assertThat(answers(requests)).containsOnly(SERVED);
        assertThat(store.awaitExit()).as("the status after SIGTERM").isEqualTo(128 + 15);
    }

    /** No request is left, and every connection can be had at once and works. */
    private static void assertWhole() {
        awaitInProgress(0);
        List<CompletableFuture<String>> holders = holdEveryConnection("/transaction");
        upstream.recover();
        assertThat(answers(holders)).containsOnly(SERVED);
    }

    /** They hold them until the upstream recovers. */
    private static List<CompletableFuture<String>> holdEveryConnection(String path) {
        setConnectionTimeout(LONG);
        upstream.hang();
        List<CompletableFuture<String>> holders = store.send(POOL_SIZE, path);
        eventually().until(() -> upstream.callers() == POOL_SIZE);
        return holders;
    }

    private static List<Socket> stall(int count, String methodAndPath, int contentLength) throws IOException {
        List<Socket> clients = new ArrayList<>();
        while (clients.size() < count) {
            clients.add(store.open(methodAndPath, contentLength));
        }
        awaitInProgress(count);
        return clients;
    }

    private static List<Socket> leaveAllBut(int staying, List<Socket> clients) throws IOException {
        for (Socket client : clients.subList(staying, clients.size())) {
            client.close();
        }
        return clients.subList(0, staying);
    }

    private static String read(Socket client) throws IOException {
        return new String(client.getInputStream().readAllBytes(), US_ASCII);
    }

    private static void setConnectionTimeout(Duration timeout) {
        assertThat(store.get("/connection-timeout/" + timeout.toMillis())).startsWith("200");
    }

    private static void awaitInProgress(int requests) {
        eventually().until(() -> store.get("/in-progress"), ("200 " + requests)::equals);
    }

    private static List<String> answers(List<CompletableFuture<String>> requests) {
        return requests.stream().map(CompletableFuture::join).toList();
    }

    private static ConditionFactory eventually() {
        return await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(60));
    }
}
