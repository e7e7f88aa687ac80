package io.fiberboot.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.boot.test.context.SpringBootTest.WebEnvironment.RANDOM_PORT;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.sample.orders.ExportJobs;
import io.fiberboot.sample.orders.OrderBook;
import io.fiberboot.sample.orders.Workload;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.Point;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

/** Uses the page in headless Chromium. Only the profile {@code browser} compiles and runs this. */
@SpringBootTest(webEnvironment = RANDOM_PORT)
@Import(PageIT.Suspension.class)
class PageIT {
    /** Has the server accept requests and not answer them, as a suspended process does. */
    static class Suspension implements Filter {
        private volatile CompletableFuture<Boolean> over = CompletableFuture.completedFuture(true);

        void begin() {
            over = new CompletableFuture<>();
        }

        void end() {
            over.complete(true);
        }

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            over.join();
            chain.doFilter(request, response);
        }
    }

    @Value("${local.server.port}")
    private int port;

    @MockitoSpyBean
    private OrderBook book;

    @Autowired
    private Suspension suspension;

    @Autowired
    private ExportJobs exports;

    private ChromeDriver browser;

    @BeforeEach
    void openPage(@TempDir Path profile) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync")
                .addArguments("--disable-background-networking", "--disable-component-update")
                .addArguments("--user-data-dir=" + profile, "--hide-scrollbars");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium refuses to start as root otherwise.
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        resize(1440, 880);
        browser.get(Client.onPort(port).root().toString());
        await().until(() -> find("#start").isEnabled());
    }

    @AfterEach
    void checkConsoleAndQuit() {
        try {
            assertThat(console()).as("the browser's console").isEmpty();
        } finally {
            browser.quit();
        }
    }

    @Test
    void racePlotsBothContendersWithNothingFromAnotherHost() throws Exception {
        find("[value=COMPUTE]").click();
        find("#start").click();
        await().until(() -> find("#status").getText().startsWith("Step 1"));
        // Shortly before the end both lines are drawn, and exports are still in flight.
        await().until(() -> progress() >= 0.96);
        Files.write(Path.of(System.getProperty("screenshot")), browser.getScreenshotAs(OutputType.BYTES));
        await().until(() -> find("#status").getText().startsWith("Finished"));

        assertThat(progress()).isEqualTo(1);
        for (String contender : List.of("virtualThreads", "fibers")) {
            assertThat(find("#" + contender + " .p99").getText()).matches("[\\d.]+ m?s");
            assertThat(Integer.parseInt(find("#" + contender + " .rate").getText()))
                    .isPositive();
            assertThat(find("#" + contender + " .failures").isDisplayed()).isFalse();
            assertThat(pixelsOf(contender, "latency")).isPositive();
            assertThat(pixelsOf(contender, "throughput")).isPositive();
        }
        assertThat((List<?>) browser.executeScript(
                        "return performance.getEntriesByType('resource').map(entry => new URL(entry.name).host)"))
                .isNotEmpty()
                .allMatch(("127.0.0.1:" + port)::equals);
    }

    @Test
    void stopShowsAtOnceAndEndsTheChosenRace() throws Exception {
        find("[value=WAIT]").click();
        try (HeldExports _ = new HeldExports(book)) {
            find("#start").click();
            await().until(() -> find("#stop").isEnabled());
            assertThat(Client.onPort(port).get("race").<String>read("workload")).isEqualTo("WAIT");
            // These are on virtual threads, where nothing can cancel them.
            await().until(() -> find("#status").getText().startsWith("Waiting for the last 50") && progress() >= 0.2);

            find("#stop").click();

            assertThat(find("#status").getText()).startsWith("Stopping");
            await().until(() -> find("#status").getText().equals("Stopping: 50 calls have yet to end…"));
            assertThat(find("#stop").isEnabled()).isFalse();
        }
        await().until(() -> find("#status").getText().equals("Stopped."));
        assertThat(progress()).isLessThan(1);
        assertThat(find("#start").isEnabled()).isTrue();
    }

    @Test
    void buttonsPromoteAndCancelExports() throws Exception {
        try (HeldExports _ = new HeldExports(book)) {
            Fiber<?> promoted = startListed(1);
            Fiber<?> cancelled = startListed(2);

            find(promoted, ".promote").click();
            await().until(() -> !find(promoted, ".promote").isEnabled());
            find(cancelled, ".cancel").click();
            await().until(() -> find(cancelled, ".state").getText().equals("Cancelled"));

            assertThat(promoted.properties().getPriority()).isZero();
            assertThat(cancelled).isCancelled();
        }
        new Actions(browser).moveToElement(find("h1")).perform();
        await().until(() -> find("#empty").isDisplayed());
    }

    @Test
    void rowUnderThePointerNeitherMovesNorGoesToAnotherExport() throws Exception {
        try (HeldExports held = new HeldExports(book)) {
            Fiber<?> above = startListed(1);
            Fiber<?> target = startListed(2);
            Fiber<?> below = startListed(3);
            Point place = find(target, ".id").getLocation();
            new Actions(browser).moveToElement(find(target, ".cancel")).perform();

            held.release(2);
            await().until(() -> find(target, ".state").getText().equals("Done"));
            // This row ends later, so once it has gone, only the pointer keeps the target's.
            held.release(1);
            await().until(() ->
                    browser.findElements(By.cssSelector(rowOf(above))).isEmpty());
            List<Fiber<?>> others = List.of(below, startListed(4), startListed(5));
            new Actions(browser).click().perform();
            startListed(6);

            assertThat(find(target, ".id").getLocation()).isEqualTo(place);
            assertThat(others).noneMatch(Fiber::isDone);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {".promote", ".cancel"})
    void clickOnAnExportThatHasJustFinishedSaysSo(String button) throws Exception {
        try (HeldExports held = new HeldExports(book)) {
            Fiber<?> export = startListed(1);
            browser.executeAsyncScript("""
                    const [pollingHasPaused] = arguments;
                    const send = fetch;
                    fetch = (path, options) => options.method === 'GET' ? new Promise(() => pollingHasPaused()) : send(path, options);
                    """);
            held.release(1);
            export.join();

            find(export, button).click();

            assertThat(await().until(() -> find(export, ".state").getText(), text -> !text.isEmpty()))
                    .isEqualTo("has finished already");
            assertThat(export.properties().getPriority()).isEqualTo(-10);
            assertThat(console()).singleElement().asString().contains("409");
        }
    }

    @Test
    void suspendedServerDisablesTheButtonsUntilItAnswersAgain() throws Exception {
        try (HeldExports _ = new HeldExports(book)) {
            Fiber<?> export = startListed(1);
            List<Point> layout = layout();
            suspension.begin();
            try {
                await().until(() -> find("#problem").getText().contains("does not answer"));

                assertThat(browser.findElements(By.tagName("button")))
                        .noneMatch(button -> button.isDisplayed() && button.isEnabled());
                assertThat(layout()).isEqualTo(layout);
            } finally {
                suspension.end();
            }
            await().until(() -> find(export, ".cancel").isDisplayed());
            assertThat(find("#problem").isDisplayed()).isFalse();
            assertThat(find("#start").isEnabled()).isTrue();
        }
    }

    @Test
    void refusalIsShownAndThenGoesByItself() {
        browser.get(Client.onPort(port).root() + "?seconds=99");
        await().until(() -> find("#start").isEnabled());

        find("#start").click();

        await().until(() -> find("#problem").getText().contains("from 1 to 20"));
        await().until(() -> !find("#problem").isDisplayed());
        assertThat(console()).singleElement().asString().contains("400");
    }

    @Test
    void nothingIsCutOffAndTheListCanBeFoundAtAnyWidth() throws Exception {
        for (int width : List.of(390, 768, 1280)) {
            resize(width, 800);
            await().atMost(Duration.ofSeconds(20))
                    .untilAsserted(() ->
                            assertThat(overflowing()).as("at %d px", width).isEmpty());

            WebElement way = find("#jump").isDisplayed() ? find("#jump") : find("#queue h2");
            assertThat(way.getLocation().getY()).as("at %d px", width).isLessThan(700);
        }
    }

    /** Returns the elements that are too narrow for their content, when the figures are at their widest. */
    private List<?> overflowing() {
        return (List<?>) browser.executeScript("""
                document.querySelectorAll('dd').forEach(figure => figure.textContent = '888 ms');
                return [...document.querySelectorAll('html, pre, dt, dd, td, fieldset, #status')]
                    .filter(element => element.scrollWidth > element.clientWidth)
                    .map(element => element.cloneNode().outerHTML);
                """);
    }

    private void resize(int width, int height) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    private List<Point> layout() {
        return Stream.of("#start", "#stop", "#exports")
                .map(selector -> find(selector).getLocation())
                .toList();
    }

    /** Returns what the console has got since the last call. */
    private List<LogEntry> console() {
        return browser.manage().logs().get(LogType.BROWSER).getAll();
    }

    private Fiber<?> startListed(int customer) throws InterruptedException {
        Fiber<?> export = exports.start(customer, Workload.WAIT);
        await().until(() -> find(export, ".cancel").isDisplayed());
        return export;
    }

    private WebElement find(Fiber<?> export, String selector) {
        return find(rowOf(export) + " " + selector);
    }

    private static String rowOf(Fiber<?> export) {
        return "[data-id='" + export.id() + "']";
    }

    /** Counts the pixels of a chart that have a contender's colour. */
    private long pixelsOf(String contender, String chart) {
        return (Long) browser.executeScript("""
                const [contender, chart] = arguments;
                const colour = getComputedStyle(document.querySelector(`#${contender} h2`)).color;
                const canvas = document.querySelector(`#${chart} canvas`);
                const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
                copy.drawImage(canvas, 0, 0);
                const bytes = copy.getImageData(0, 0, canvas.width, canvas.height).data;
                let pixels = 0;
                for (let at = 0; at < bytes.length; at += 4) {
                  pixels += colour === `rgb(${bytes[at]}, ${bytes[at + 1]}, ${bytes[at + 2]})`;
                }
                return pixels;
                """, contender, chart);
    }

    private double progress() {
        return Double.parseDouble(find("#progress").getDomProperty("value"));
    }

    private WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    /** Polls seldom, as the browser shares the processors with what is being measured. */
    private static ConditionFactory await() {
        return Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(400))
                .ignoreExceptionsMatching(
                        e -> e instanceof NoSuchElementException || e instanceof StaleElementReferenceException);
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new AssertionError(
                        program + " is not on the PATH. On Debian, install chromium and chromium-driver."));
    }
}
