package io.fiberboot.servers;

import static io.fiberboot.servers.Shop.here;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.fiber.Fiber;
import jakarta.persistence.EntityManager;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.Principal;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

@RestController
class Front {
    private final Shop.Signals signals;
    private final Mail mail;
    private final EntityManager entities;
    private final TransactionTemplate transaction;

    Front(Shop.Signals signals, Mail mail, EntityManager entities, TransactionTemplate transaction) {
        this.signals = signals;
        this.mail = mail;
        this.entities = entities;
        this.transaction = transaction;
    }

    static class Mail {
        @FiberAsync
        Fiber<String> send() {
            return Fiber.completed(here());
        }

        @FiberPriority(group = "exports")
        String render() {
            return here();
        }

        @FiberAsync(group = "exports")
        Fiber<String> export() {
            return Fiber.completed(here());
        }
    }

    @ExceptionHandler
    String anyOtherFailure(RuntimeException failure, HttpServletRequest request) {
        if (!request.getRequestURI().startsWith("/customers")) {
            throw failure;
        }
        return "sorry";
    }

    /** Finds out its priority while it is being serialised. */
    public static class Late {
        public String getHere() {
            return here();
        }
    }

    @RequestMapping({"/plain", "/reports/summary", "/legacy/**"})
    String plain() {
        signals.handled.add("plain");
        return here();
    }

    @GetMapping("/reports/{id}")
    @FiberPriority(-10)
    Late report(@PathVariable String id) {
        signals.handled.add("report");
        return new Late();
    }

    @GetMapping("/quote")
    @FiberPriority(priorityExpression = "urgent")
    String quote() {
        signals.handled.add("quote");
        return here();
    }

    @GetMapping(path = "/quote", params = "history")
    @FiberPriority(-3)
    String history() {
        return here();
    }

    @GetMapping("/customers/{customer}")
    @FiberPriority(priorityExpression = "#rank", tenantExpression = "#customer", group = "exports")
    Late ofCustomer(@PathVariable String customer, @RequestParam int rank) {
        return new Late();
    }

    @GetMapping("/compute")
    String compute() {
        signals.compute("compute");
        return here();
    }

    @GetMapping("/sleep")
    void sleep() {
        signals.handled.add("sleep");
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException _) {
            signals.handled.add("interrupted");
        }
    }

    @GetMapping("/block")
    String block() {
        signals.block("block");
        return here();
    }

    @GetMapping("/block/bulk")
    @FiberPriority(-10)
    String blockInBackground() {
        signals.block("bulk");
        return here();
    }

    @GetMapping("/impatient")
    @FiberPriority(priority = -10, maxWait = "200ms")
    String impatient() {
        signals.handled.add("impatient");
        return here();
    }

    @GetMapping("/impatient/export")
    @FiberPriority(group = "exports", maxWait = "200ms")
    String impatientExport() {
        signals.handled.add("impatient");
        return here();
    }

    @GetMapping("/mail")
    @FiberPriority(-7)
    CompletableFuture<String> mail() {
        return mail.send();
    }

    @GetMapping("/mail/export")
    String exportMail() {
        return mail.export().join();
    }

    @GetMapping("/mail/deadlock")
    @FiberPriority(group = "exports")
    String deadlock() {
        return mail.export().join();
    }

    @GetMapping("/stream")
    @FiberPriority(priority = -10, group = "exports")
    StreamingResponseBody stream() {
        return body -> {
            signals.block("stream");
            body.write(("x".repeat(1 << 22) + mail.render()).getBytes(StandardCharsets.UTF_8));
        };
    }

    @GetMapping("/large")
    @FiberPriority(-10)
    String large() {
        return "x".repeat(1 << 23);
    }

    @PostMapping("/upload")
    @FiberPriority(-10)
    String upload(@RequestParam MultipartFile file) throws IOException {
        return file.getBytes().length + here();
    }

    @GetMapping("/broken")
    @FiberPriority(-10)
    String broken() {
        throw new ResponseStatusException(HttpStatus.CONFLICT);
    }

    @GetMapping("/me/visits")
    String visits(Principal user, HttpSession session) {
        int visits = session.getAttribute("visits") instanceof Integer before ? before + 1 : 1;
        session.setAttribute("visits", visits);
        return user.getName() + " " + visits + here();
    }

    @GetMapping("/order")
    @FiberPriority(-10)
    Map<String, Object> order() {
        transaction.executeWithoutResult(_ -> entities.merge(new Order()));
        entities.clear();
        return Map.of("items", entities.find(Order.class, 0L).items);
    }
}
