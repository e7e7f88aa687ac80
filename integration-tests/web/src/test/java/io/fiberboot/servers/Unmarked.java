package io.fiberboot.servers;

import static io.fiberboot.servers.Shop.here;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.fiber.Fiber;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Endpoints that nobody has given a priority. */
@RestController
@Import({Unmarked.Calls.class, Unmarked.First.Twin.class, Unmarked.Second.Twin.class})
class Unmarked {
    private final Shop.Signals signals;
    private final Calls calls;
    private final JdbcTemplate database;
    private final TransactionTemplate transaction;

    Unmarked(Shop.Signals signals, Calls calls, JdbcTemplate database, TransactionTemplate transaction) {
        this.signals = signals;
        this.calls = calls;
        this.database = database;
        this.transaction = transaction;
    }

    static class Calls {
        private final JdbcTemplate database;

        Calls(JdbcTemplate database) {
            this.database = database;
        }

        @FiberAsync
        Fiber<String> query() {
            return Fiber.completed(database.queryForObject("select 'answer'", String.class));
        }
    }

    @GetMapping("/query")
    String query() {
        return database.queryForObject("select 'answer'", String.class);
    }

    @GetMapping("/hold")
    void hold() {
        transaction.executeWithoutResult(_ -> {
            database.execute("select 1");
            signals.block("hold");
        });
    }

    /** Only its call uses the database. */
    @GetMapping("/delegate")
    Fiber<String> delegate() {
        return calls.query();
    }

    @GetMapping("/delegate/stage")
    CompletableFuture<String> delegateAndGoOn() {
        return calls.query().thenApply(String::strip);
    }

    @GetMapping("/find")
    String find() {
        return here();
    }

    @GetMapping("/find/{id}")
    String find(@PathVariable String id) {
        return here();
    }

    interface First {
        @RestController
        class Twin {
            @GetMapping("/twins/first")
            String get() {
                return here();
            }
        }
    }

    interface Second {
        @RestController
        class Twin {
            @GetMapping("/twins/second")
            String get() {
                return here();
            }
        }
    }

    /** Stands for a look-up of the client's token. */
    @Bean
    Filter slowFilter() {
        return (request, response, chain) -> {
            if (((HttpServletRequest) request).getHeader("Slow") != null) {
                signals.block("filter");
            }
            chain.doFilter(request, response);
        };
    }
}
