package io.fiberboot.servers;

import static io.fiberboot.servers.Shop.here;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.AsyncRequestNotUsableException;
import org.springframework.web.context.request.async.DeferredResult;

/** Where callers queue, give up and run out of time. */
@RestController
@RequestMapping("/counter")
@Import(Counter.Clerk.class)
class Counter {
    private final Shop.Signals signals;
    private final JdbcTemplate jdbc;
    private final TransactionTemplate transaction;
    private final Clerk clerk;

    Counter(Shop.Signals signals, JdbcTemplate jdbc, TransactionTemplate transaction, Clerk clerk) {
        this.signals = signals;
        this.jdbc = jdbc;
        this.transaction = transaction;
        this.clerk = clerk;
        jdbc.execute("create table if not exists receipts (id int)");
    }

    static class Clerk {
        @FiberAsync
        Fiber<String> sleep(Shop.Signals signals) {
            return Fiber.completed(sleepUntilInterrupted(signals));
        }

        @FiberAsync
        Fiber<String> untimed() {
            return Fiber.completed(minutesLeft() + here());
        }

        @FiberAsync(timeout = "330s")
        Fiber<String> timed() {
            return Fiber.completed(minutesLeft());
        }
    }

    private static String minutesLeft() {
        return ThisFiber.timeLeft().map(left -> left.toMinutes() + "m").orElse("none");
    }

    private static String sleepUntilInterrupted(Shop.Signals signals) {
        signals.handled.add("asleep");
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException _) {
            signals.handled.add("interrupted");
        }
        return "swallowed";
    }

    @ExceptionHandler
    ResponseEntity<String> anyFailure(Exception failure) {
        signals.handled.add("failed: " + failure);
        return ResponseEntity.internalServerError().body("sorry");
    }

    /** A POST runs without its client, and then may find that it cannot write its answer. */
    @ExceptionHandler
    void nobodyToAnswer(AsyncRequestNotUsableException failure) {}

    /** A request named "holder" keeps what the others then wait for. */
    private String serve(String name, @Nullable String body) {
        if (name.equals("holder")) {
            signals.block(name);
        } else {
            signals.handled.add(body == null ? name : name + body);
        }
        return "served " + name;
    }

    @RequestMapping("/carrier")
    @FiberPriority(-1)
    String atCarrier(@RequestParam String name, @RequestBody(required = false) @Nullable String body) {
        if (name.equals("holder")) {
            signals.compute(name);
            return "served " + name;
        }
        return serve(name, body);
    }

    @RequestMapping("/permit")
    @FiberPriority(group = "line")
    String atPermit(@RequestParam String name, @RequestBody(required = false) @Nullable String body) {
        return serve(name, body);
    }

    @RequestMapping({"/connection", "/hurried"})
    String atConnection(@RequestParam String name, @RequestBody(required = false) @Nullable String body) {
        return transaction.execute(_ -> serve(name, body));
    }

    @RequestMapping("/second")
    String atSecondConnection() {
        jdbc.execute("insert into receipts values (1)");
        signals.block("between");
        jdbc.execute("insert into receipts values (2)");
        return "both";
    }

    @RequestMapping("/outlasting")
    void outlastDeadline(@RequestParam boolean shielded) throws InterruptedException {
        Thread.sleep(ThisFiber.timeLeft().orElseThrow().plusMillis(1));
        signals.handled.add("outlasted");
        if (shielded) {
            ThisFiber.shielded(() -> jdbc.update("insert into receipts values (1)"));
        } else {
            jdbc.update("insert into receipts values (1)");
        }
    }

    @RequestMapping("/cached")
    void cached(HttpServletResponse response) {
        response.setHeader("Cache-Control", "max-age=3600");
        jdbc.execute("select 1");
    }

    @RequestMapping("/audited/answered")
    void answerAndAudit(HttpServletResponse response) throws IOException {
        response.setContentLength(0);
        response.flushBuffer();
        jdbc.execute("insert into receipts values (1)");
    }

    @RequestMapping("/audited/filtered")
    void leaveAuditToFilter(HttpServletRequest request) {
        request.setAttribute("audit", true);
    }

    @Bean
    Filter auditFilter() {
        return (request, response, chain) -> {
            chain.doFilter(request, response);
            if (request.getAttribute("audit") != null) {
                jdbc.execute("insert into receipts values (1)");
            }
        };
    }

    @RequestMapping("/left")
    String left(@RequestBody(required = false) @Nullable String body) {
        return minutesLeft() + here() + " " + clerk.untimed().join() + " "
                + clerk.timed().join();
    }

    @RequestMapping("/left/limited")
    @FiberPriority(value = 5, timeout = "630s")
    String leftOfTimeout() {
        return minutesLeft() + here();
    }

    @RequestMapping({"/query/timed", "/query/watched"})
    void query(@RequestBody(required = false) @Nullable String body) {
        transaction.executeWithoutResult(_ -> {
            jdbc.execute("insert into receipts values (1)");
            signals.handled.add("querying");
            jdbc.execute("select count(*) from system_range(1, 100000000000) where mod(x, 7) = 9");
        });
    }

    @RequestMapping("/swallow")
    @FiberPriority(timeout = "500ms")
    String swallow() {
        sleepUntilInterrupted(signals);
        try {
            transaction.executeWithoutResult(_ -> jdbc.execute("insert into receipts values (1)"));
        } catch (RuntimeException _) {
            signals.handled.add("not committed");
        }
        return "swallowed";
    }

    @RequestMapping("/commit")
    @FiberPriority(timeout = "2s")
    String commitPastTimeout() {
        transaction.executeWithoutResult(_ -> {
            jdbc.execute("insert into receipts values (1)");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    sleepUntilInterrupted(signals);
                }
            });
        });
        try {
            ThisFiber.checkpoint();
        } catch (CancellationException _) {
            signals.handled.add("cancelled");
        }
        return "committed";
    }

    @RequestMapping("/commit/throw")
    @FiberPriority(timeout = "2s")
    void commitAndThrow(@RequestParam boolean readOnly) {
        TransactionTemplate first = new TransactionTemplate(transaction.getTransactionManager());
        first.setReadOnly(readOnly);
        first.executeWithoutResult(_ -> jdbc.execute(readOnly ? "select 1" : "insert into receipts values (1)"));
        sleepUntilInterrupted(signals);
        transaction.executeWithoutResult(_ -> jdbc.execute("insert into receipts values (2)"));
    }

    @RequestMapping({"/fiber/timed", "/fiber/watched"})
    Fiber<String> fiber() {
        return clerk.sleep(signals);
    }

    @RequestMapping({"/callable/timed", "/callable/watched"})
    Callable<String> callable() {
        return () -> {
            throw new IllegalStateException(sleepUntilInterrupted(signals));
        };
    }

    @RequestMapping("/deferred/timed")
    DeferredResult<String> deferred() {
        return new DeferredResult<>();
    }
}
