package io.fiberboot.proof;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.FileAppender;
import com.sun.net.httpserver.HttpServer;
import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.FiberManager;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.BuiltIn;
import io.fiberboot.testing.Managers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** Code that knows nothing of fibers. No carrier has a spare thread, so none of it may hold one while it waits. */
class RealLibrariesTest {
    private static final int FIBERS = 30;

    @RegisterExtension
    final Managers managers = new Managers();

    @ParameterizedTest
    @MethodSource(MixedLoad.SCHEDULERS)
    void logbackWritesEveryLineWithTheMdcOfItsFiber(BuiltIn algorithm, int threads, @TempDir Path folder)
            throws Exception {
        Path file = folder.resolve("fibers.log");
        LoggerContext logback = logbackWritingTo(file);
        Logger logger = logback.getLogger("orders");
        try {
            MixedLoad.results(MixedLoad.spawn(start(algorithm, threads)::fiber, 10 * FIBERS, number -> {
                logback.getMDCAdapter().put("order", "order-" + number);
                for (int line = 0; line < 10; line++) {
                    logger.info("line {}", 10 * number + line);
                    ThisFiber.yieldNow();
                }
                return number;
            }));
        } finally {
            logback.stop();
        }

        assertThat(Files.readAllLines(file).stream().sorted().toList())
                .isEqualTo(IntStream.range(0, 100 * FIBERS)
                        .mapToObj(line -> "order-" + line / 10 + " line " + line)
                        .sorted()
                        .toList());
    }

    @ParameterizedTest
    @MethodSource(MixedLoad.SCHEDULERS)
    void restClientCallsAreAllInFlightAtOnce(BuiltIn algorithm, int threads) throws Exception {
        FiberManager manager = start(algorithm, threads);
        try (ExecutorService handlers = Executors.newCachedThreadPool();
                HttpClient httpClient = HttpClient.newBuilder()
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .build()) {
            HttpServer server = serverThatAnswersOnceAllHaveCalled(handlers);
            try {
                RestClient.Builder builder = RestClient.builder()
                        .baseUrl("http://127.0.0.1:" + server.getAddress().getPort());
                RestClient onFutures = builder.requestFactory(new JdkClientHttpRequestFactory(httpClient))
                        .build();
                RestClient onSockets = builder.requestFactory(new SimpleClientHttpRequestFactory())
                        .build();

                List<String> answers = MixedLoad.results(MixedLoad.spawn(
                        manager::fiber,
                        FIBERS,
                        number -> (number % 2 == 0 ? onFutures : onSockets)
                                .get()
                                .uri("/{number}", number)
                                .retrieve()
                                .body(String.class)));

                assertThat(answers)
                        .isEqualTo(IntStream.range(0, FIBERS)
                                .mapToObj(number -> "/" + number)
                                .toList());
            } finally {
                server.stop(0);
            }
        }
    }

    @ParameterizedTest
    @MethodSource(MixedLoad.SCHEDULERS)
    void monitorHandsEveryItemFromProducersToConsumers(BuiltIn algorithm, int threads) throws Exception {
        int items = 50;
        Slot slot = new Slot();
        Set<Integer> taken = ConcurrentHashMap.newKeySet();

        MixedLoad.results(MixedLoad.spawn(start(algorithm, threads)::fiber, FIBERS, number -> {
            for (int item = 0; item < items; item++) {
                if (number % 2 == 0) {
                    slot.put(number * items + item);
                } else {
                    taken.add(slot.take());
                }
            }
            return number;
        }));

        assertThat(taken).hasSize(FIBERS / 2 * items);
    }

    @ParameterizedTest
    @MethodSource(MixedLoad.SCHEDULERS)
    void notifyWakesOneWaitingFiberAtATime(BuiltIn algorithm, int threads) throws Exception {
        FiberManager manager = start(algorithm, threads);
        Baton baton = new Baton();
        List<Fiber<Integer>> fibers = MixedLoad.spawn(manager::fiber, FIBERS, _ -> baton.takeAndPassOn());
        Managers.eventually().until(() -> baton.waiting() == FIBERS);

        baton.pass();

        assertThat(MixedLoad.results(fibers)).hasSize(FIBERS).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @MethodSource(MixedLoad.SCHEDULERS)
    void virtualThreadsStartedInAFiberOutliveItsScheduler(BuiltIn algorithm, int threads) throws Exception {
        FiberManager manager = start(algorithm, threads);
        CountDownLatch closed = new CountDownLatch(1);
        try (ExecutorService perTask = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> orphans;
            try {
                orphans = MixedLoad.results(MixedLoad.spawn(manager::fiber, FIBERS, number -> {
                    int doubled = perTask.submit(() -> 2 * number).get();
                    return perTask.submit(() -> {
                        closed.await();
                        Thread.sleep(Duration.ofMillis(1));
                        return ThisFiber.current().isPresent() ? -1 : doubled;
                    });
                }));
                manager.close();
            } finally {
                closed.countDown();
            }

            for (int number = 0; number < FIBERS; number++) {
                assertThat(orphans.get(number).get(30, TimeUnit.SECONDS)).isEqualTo(2 * number);
            }
        }
    }

    private FiberManager start(BuiltIn algorithm, int threads) {
        return managers.start(
                FiberManager.builder(algorithm.factory()).threads(threads).spareThreads(0));
    }

    private static LoggerContext logbackWritingTo(Path file) {
        LoggerContext context = new LoggerContext();
        context.setMDCAdapter(new LogbackMDCAdapter());
        PatternLayoutEncoder encoder = new PatternLayoutEncoder();
        encoder.setContext(context);
        encoder.setPattern("%X{order} %msg%n");
        encoder.start();
        FileAppender<ILoggingEvent> appender = new FileAppender<>();
        appender.setContext(context);
        appender.setFile(file.toString());
        appender.setEncoder(encoder);
        appender.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
        return context;
    }

    private static HttpServer serverThatAnswersOnceAllHaveCalled(ExecutorService handlers) throws IOException {
        CountDownLatch allHaveCalled = new CountDownLatch(FIBERS);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), FIBERS);
        server.setExecutor(handlers);
        server.createContext("/", exchange -> {
            try (exchange) {
                allHaveCalled.countDown();
                byte[] path = exchange.getRequestURI().getPath().getBytes(UTF_8);
                exchange.sendResponseHeaders(allHaveCalled.await(60, TimeUnit.SECONDS) ? 200 : 504, path.length);
                exchange.getResponseBody().write(path);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        server.start();
        return server;
    }

    private static final class Slot {
        private Integer item;

        synchronized void put(int next) throws InterruptedException {
            while (item != null) {
                wait();
            }
            item = next;
            notifyAll();
        }

        synchronized int take() throws InterruptedException {
            while (item == null) {
                wait(1);
            }
            int taken = item;
            item = null;
            notifyAll();
            return taken;
        }
    }

    private static final class Baton {
        private boolean free;
        private int waiting;

        synchronized int takeAndPassOn() throws InterruptedException {
            waiting++;
            while (!free) {
                wait();
            }
            free = false;
            ThisFiber.yieldNow();
            pass();
            return waiting--;
        }

        synchronized void pass() {
            free = true;
            notify();
        }

        synchronized int waiting() {
            return waiting;
        }
    }
}
