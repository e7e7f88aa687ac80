package io.fiberboot.incidents;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** An application with nothing marked. It answers with the name of its database, or with its exceptions. */
@EnableAutoConfiguration
@RestController
public class Store {
    static final String LISTENING = "Listening on ";
    static final int DOWNLOAD_BYTES = 16 << 20;

    private final AtomicInteger inProgress = new AtomicInteger();
    private final Queue<Connection> leaked = new ConcurrentLinkedQueue<>();
    private final RestClient client = RestClient.create();
    private final HikariDataSource pool;
    private final URI upstream;
    private final TransactionTemplate newTransaction;

    Store(HikariDataSource pool, PlatformTransactionManager transactions, @Value("${upstream}") URI upstream) {
        this.pool = pool;
        this.upstream = upstream;
        newTransaction = new TransactionTemplate(transactions);
        newTransaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    }

    public static void main(String[] arguments) throws IOException {
        String port =
                SpringApplication.run(Store.class, arguments).getEnvironment().getProperty("local.server.port");
        System.out.println(LISTENING + port);
        // The input ends if the tests' JVM dies, which this one must not outlive.
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    @GetMapping("/query")
    String query() {
        return counted(this::databaseName);
    }

    @GetMapping("/upstream")
    String callUpstream() {
        return counted(this::askUpstream);
    }

    /** Holds a connection for as long as the upstream hangs. */
    @GetMapping("/transaction")
    String transaction() {
        return afterUpstream(this::databaseName);
    }

    @GetMapping("/requires-new")
    String requiresNew() {
        return afterUpstream(() -> newTransaction.execute(_ -> databaseName()));
    }

    @PostMapping("/upload")
    String upload(InputStream body) throws IOException {
        inProgress.incrementAndGet();
        try {
            return body.transferTo(OutputStream.nullOutputStream()) + " bytes";
        } finally {
            inProgress.decrementAndGet();
        }
    }

    @GetMapping("/download")
    void download(OutputStream body) throws IOException {
        inProgress.incrementAndGet();
        try {
            byte[] piece = new byte[8192];
            for (int sent = 0; sent < DOWNLOAD_BYTES; sent += piece.length) {
                body.write(piece);
            }
        } finally {
            inProgress.decrementAndGet();
        }
    }

    @GetMapping("/leak")
    boolean leak() throws SQLException {
        return leaked.add(pool.getConnection());
    }

    @GetMapping("/close-leaked")
    void closeLeaked() throws SQLException {
        for (Connection connection; (connection = leaked.poll()) != null; ) {
            connection.close();
        }
    }

    @GetMapping("/connection-timeout/{millis}")
    void setConnectionTimeout(@PathVariable long millis) {
        pool.setConnectionTimeout(millis);
        // A running pool would take the new value over only at its next housekeeping, every 30 s.
        if (pool.getHikariPoolMXBean() instanceof HikariPool running) {
            ReflectionTestUtils.setField(running, "connectionTimeout", millis);
        }
    }

    @GetMapping("/in-progress")
    int inProgress() {
        return inProgress.get();
    }

    @ExceptionHandler
    ResponseEntity<String> describe(RuntimeException failure) {
        return ResponseEntity.internalServerError()
                .body(failure + ", from " + failure.getCause() + ", from "
                        + NestedExceptionUtils.getMostSpecificCause(failure));
    }

    private String afterUpstream(Supplier<String> work) {
        return counted(() -> newTransaction.execute(_ -> {
            askUpstream();
            return work.get();
        }));
    }

    private String askUpstream() {
        return client.get().uri(upstream).retrieve().body(String.class);
    }

    private String databaseName() {
        return new JdbcTemplate(pool).queryForObject("select name from server", String.class);
    }

    private String counted(Supplier<String> work) {
        inProgress.incrementAndGet();
        try {
            return work.get();
        } finally {
            inProgress.decrementAndGet();
        }
    }
}
