package io.fiberboot.benchmarks.incidents;

import io.fiberboot.annotation.FiberPriority;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Asynchronous responses of 100 ms. They are background work, as only that keeps its place until it is complete. */
@RestController
@FiberPriority(-10)
class Streams {
    private static final int PIECES = 5;
    private static final long PAUSE_NANOS = 20_000_000;

    @GetMapping("/events")
    SseEmitter events() {
        SseEmitter emitter = new SseEmitter();
        Thread.ofPlatform().start(() -> {
            try {
                for (int piece = 0; piece < PIECES; piece++) {
                    emitter.send("event");
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
                emitter.complete();
            } catch (IOException | IllegalStateException clientHasLeft) {
                // The server ends the request.
            }
        });
        return emitter;
    }

    @GetMapping("/stream")
    StreamingResponseBody stream() {
        return body -> {
            for (int piece = 0; piece < PIECES; piece++) {
                body.write('x');
                body.flush();
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        };
    }

    @GetMapping("/future")
    CompletableFuture<String> future() {
        return new CompletableFuture<String>().completeOnTimeout("done", PIECES * PAUSE_NANOS, TimeUnit.NANOSECONDS);
    }
}
