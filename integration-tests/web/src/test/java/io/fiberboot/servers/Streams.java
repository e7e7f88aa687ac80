package io.fiberboot.servers;

import io.fiberboot.annotation.FiberPriority;
import io.fiberboot.fiber.FiberManager;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.context.request.async.WebAsyncUtils;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Every kind of asynchronous response, in a group of one. Each follows the {@link Script} that its request names. */
@RestController
class Streams {
    /** More than a server buffers, and so little that an HTTP/2 client need not read to let four through. */
    private static final String CHUNK = "x".repeat(10_000);

    private final Map<String, Script> scripts = new ConcurrentHashMap<>();
    private final FiberManager manager;
    private final Front.Mail mail;
    private final Shop.Signals signals;

    Streams(FiberManager manager, Front.Mail mail, Shop.Signals signals) {
        this.manager = manager;
        this.mail = mail;
        this.signals = signals;
    }

    /** Returns the path of a request that follows the script. */
    String pathOf(Script script) {
        String id = Integer.toString(scripts.size());
        scripts.put(id, script);
        return "/streams?script=" + id;
    }

    enum Kind {
        SSE,
        EMITTER,
        STREAM,
        CALLABLE,
        CALLABLE_TWICE,
        DEFERRED,
        FUTURE,
        FIBER,
        RAW,
        RAW_DISPATCH
    }

    enum Stage {
        FILTER,
        HANDLER,
        FILTER_AGAIN,
        BODY,
        WRITTEN
    }

    enum Ending {
        COMPLETES,
        FAILS,
        TIMES_OUT,
        HANDLER_THROWS,
        FILTER_THROWS
    }

    /** Pauses at one stage, until the test has dealt with the client. */
    static final class Script {
        final Kind kind;
        final Stage pause;
        final Ending ending;
        final CompletableFuture<Boolean> paused = new CompletableFuture<>();
        final CompletableFuture<Boolean> resumed = new CompletableFuture<>();
        final CompletableFuture<Boolean> dispatched = new CompletableFuture<>();

        Script(Kind kind, Stage pause, Ending ending) {
            this.kind = kind;
            this.pause = pause;
            this.ending = ending;
        }

        /** Ignores interrupts, as code that computes does. */
        void reach(Stage stage) {
            if (stage == pause) {
                paused.complete(true);
                resumed.join();
            }
        }

        /** No other ending may rely on a timeout, which would hide a leak. */
        long timeout() {
            return ending == Ending.TIMES_OUT ? 20 : 0;
        }

        String produce(Writer writer) throws IOException {
            reach(Stage.BODY);
            writer.write(CHUNK);
            reach(Stage.WRITTEN);
            for (int chunk = 0; chunk < 3; chunk++) {
                writer.write(CHUNK);
            }
            if (ending == Ending.FAILS) {
                throw new IllegalStateException("The body fails");
            }
            return CHUNK;
        }

        /** Produces on another thread, and then reports the end unless the request is to time out. */
        CompletableFuture<String> inBackground(Writer writer) {
            CompletableFuture<String> result = new CompletableFuture<>();
            Thread.ofPlatform().daemon().start(() -> {
                try {
                    String value = produce(writer);
                    if (ending != Ending.TIMES_OUT) {
                        result.complete(value);
                    }
                } catch (IOException | RuntimeException failure) {
                    result.completeExceptionally(failure);
                }
            });
            return result;
        }

        @Override
        public String toString() {
            return kind + " that pauses at " + pause + " and " + ending;
        }
    }

    interface Writer {
        void write(String text) throws IOException;
    }

    @Bean
    Filter scriptedFilter() {
        return (request, response, chain) -> {
            Script script = scripts.get(String.valueOf(request.getParameter("script")));
            if (script == null) {
                chain.doFilter(request, response);
                return;
            }
            try {
                script.reach(Stage.FILTER);
                chain.doFilter(request, response);
                script.reach(Stage.FILTER_AGAIN);
                if (script.ending == Ending.FILTER_THROWS) {
                    throw new IllegalStateException("The filter fails");
                }
            } finally {
                script.dispatched.complete(true);
            }
        };
    }

    /** Makes a call of its own group, and goes on after the end of its response. */
    @GetMapping("/streams/started")
    @FiberPriority(priority = -10, group = "exports")
    void started(HttpServletRequest request, HttpServletResponse response) {
        AsyncContext async = request.startAsync();
        async.start(() -> {
            response.setHeader("Rendered", mail.render());
            async.complete();
            signals.block("started");
        });
    }

    @GetMapping("/streams")
    @FiberPriority(priority = -10, group = "exports")
    @SuppressWarnings("FutureReturnValueIgnored") // The test looks only at what the request leaves behind.
    Object respond(@RequestParam("script") String id, HttpServletRequest request, HttpServletResponse response) {
        Script script = scripts.get(id);
        script.reach(Stage.HANDLER);
        WebAsyncUtils.getAsyncManager(request).getAsyncWebRequest().setTimeout(script.timeout());
        Callable<String> callable = () -> script.produce(_ -> {});
        return switch (script.kind) {
            case SSE -> emit(script, new SseEmitter());
            case EMITTER -> emit(script, new ResponseBodyEmitter());
            case STREAM ->
                (StreamingResponseBody) body -> script.produce(text -> {
                    body.write(text.getBytes(StandardCharsets.UTF_8));
                    body.flush();
                });
            case CALLABLE -> callable;
            case CALLABLE_TWICE -> (Callable<Object>) () -> new WebAsyncTask<>(script.timeout(), callable);
            case DEFERRED -> {
                DeferredResult<String> result = new DeferredResult<>();
                script.inBackground(_ -> {})
                        .handle((value, failure) ->
                                failure == null ? result.setResult(value) : result.setErrorResult(failure));
                yield result;
            }
            case FUTURE -> script.inBackground(_ -> {});
            case FIBER -> manager.spawn(callable);
            case RAW, RAW_DISPATCH -> raw(script, request.startAsync(), response);
        };
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private static ResponseBodyEmitter emit(Script script, ResponseBodyEmitter emitter) {
        script.inBackground(emitter::send).whenComplete((_, failure) -> {
            // After a failure to write, Spring has the application leave the rest to the server.
            if (failure == null) {
                emitter.complete();
            } else if (!(failure instanceof IOException)) {
                emitter.completeWithError(failure);
            }
        });
        return emitter;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private static Object raw(Script script, AsyncContext async, HttpServletResponse response) {
        async.setTimeout(script.timeout());
        if (script.ending == Ending.HANDLER_THROWS) {
            throw new IllegalStateException("The handler fails");
        }
        // A server reuses the response, so nothing may write to it once it has ended the request by itself.
        boolean mayWrite = script.ending == Ending.COMPLETES || script.ending == Ending.FAILS;
        script.inBackground(text -> {
                    if (mayWrite && script.kind == Kind.RAW) {
                        response.getOutputStream().print(text);
                        response.flushBuffer();
                    }
                })
                .whenComplete((_, _) -> {
                    if (mayWrite && script.kind == Kind.RAW) {
                        async.complete();
                    } else if (mayWrite) {
                        async.dispatch("/large");
                    }
                });
        return null;
    }
}
