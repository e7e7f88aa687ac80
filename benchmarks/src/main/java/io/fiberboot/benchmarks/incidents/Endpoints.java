package io.fiberboot.benchmarks.incidents;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.benchmarks.trial.Cpu;
import io.fiberboot.benchmarks.trial.Trial;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.sql.DataSource;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The synchronous endpoints of the {@link Store}. Only the import has a priority. */
@RestController
class Endpoints {
    static final int IMPORT_STATEMENTS = 5;
    static final int PLAIN_THREADS = 8;

    private static final String DONE = "done";

    private final DataSource pool;
    private final JdbcTemplate jdbc;
    private final TransactionTemplate newTransaction;
    private final Calls calls;

    Endpoints(DataSource pool, JdbcTemplate jdbc, PlatformTransactionManager transactions, Calls calls) {
        this.pool = pool;
        this.jdbc = jdbc;
        this.calls = calls;
        newTransaction = new TransactionTemplate(transactions);
        newTransaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    }

    static class Calls {
        /** Without the starter it runs on its caller. */
        @FiberAsync
        CompletableFuture<String> run(Runnable work) {
            work.run();
            return CompletableFuture.completedFuture(DONE);
        }
    }

    @GetMapping("/lookup")
    String lookup() {
        return execute("select stock from item where id = 1");
    }

    @GetMapping("/update")
    String update() {
        return execute("update item set stock = stock + 1 where id = 2");
    }

    @GetMapping("/query/{millis}")
    String query(@PathVariable int millis) {
        return execute("select pg_sleep(" + millis / 1e3 + ")");
    }

    @GetMapping("/delayed")
    String delayed() {
        return execute("select pg_sleep(seconds) from delay");
    }

    @GetMapping("/behind-lock")
    String behindLock() {
        return execute("select pg_sleep(0.05) from item where id = 2 for share");
    }

    @GetMapping("/burn/{millis}")
    String compute(@PathVariable int millis) {
        Cpu.burn(1_000 * millis);
        return DONE;
    }

    @GetMapping("/idle-transaction/{millis}")
    String idleTransaction(@PathVariable int millis) {
        newTransaction.executeWithoutResult(_ -> {
            lookup();
            Trial.sleepUntil(System.nanoTime() + Duration.ofMillis(millis).toNanos());
        });
        return DONE;
    }

    @GetMapping("/import")
    @FiberPriority(-10)
    String runImport() {
        for (int statement = 0; statement < IMPORT_STATEMENTS; statement++) {
            query(10);
        }
        return DONE;
    }

    @GetMapping("/call")
    String call() {
        return calls.run(() -> query(10)).join();
    }

    @GetMapping("/threads/{millis}")
    String keepPoolBusy(@PathVariable int millis) {
        long end = System.nanoTime() + Duration.ofMillis(millis).toNanos();
        try (ExecutorService threads = Executors.newFixedThreadPool(PLAIN_THREADS)) {
            for (int thread = 0; thread < PLAIN_THREADS; thread++) {
                threads.execute(() -> {
                    while (System.nanoTime() - end < 0) {
                        query(10);
                    }
                });
            }
        }
        return DONE;
    }

    @GetMapping("/requires-new")
    String requiresNew() {
        newTransaction.executeWithoutResult(_ -> {
            query(5);
            newTransaction.executeWithoutResult(_ -> query(5));
        });
        return DONE;
    }

    @GetMapping("/leak")
    String leak() throws SQLException {
        return pool.getConnection().getCatalog();
    }

    @GetMapping("/upstream/{port}/{timeoutMillis}")
    String upstream(@PathVariable int port, @PathVariable int timeoutMillis) throws IOException {
        SimpleClientHttpRequestFactory requests = new SimpleClientHttpRequestFactory();
        requests.setReadTimeout(timeoutMillis);
        requests.createRequest(URI.create("http://127.0.0.1:" + port), HttpMethod.GET)
                .execute()
                .close();
        return DONE;
    }

    @PostMapping("/upload")
    String upload(InputStream body) throws IOException {
        body.transferTo(OutputStream.nullOutputStream());
        return DONE;
    }

    @GetMapping("/download")
    void download(OutputStream body) throws IOException {
        byte[] piece = new byte[8192];
        for (int index = 0; index < 8192; index++) {
            body.write(piece);
        }
    }

    private String execute(String sql) {
        jdbc.execute(sql);
        return DONE;
    }
}
