package io.fiberboot.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.boot.test.context.SpringBootTest.WebEnvironment.RANDOM_PORT;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.fiber.ThisFiber;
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
import java.util.concurrent.atomic.AtomicBoolean;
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
import org.openqa.selenium.Keys;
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
        open("");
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
        try (HeldExports _ = new HeldExports(book, () -> ThisFiber.current().isEmpty())) {
            find("#start").click();
            await().until(() -> isEnabled(find("#stop")));
            assertThat(Client.onPort(port).get("race").<String>read("workload")).isEqualTo("WAIT");
            // These are on virtual threads, where nothing can cancel them.
            await().until(() -> find("#status").getText().startsWith("Waiting for the last 50") && progress() >= 0.2);

            find("#stop").click();

            assertThat(find("#status").getText()).startsWith("Stopping");
            await().until(() -> find("#status").getText().equals("Stopping: waiting for the last 50 calls…"));
            assertThat(isEnabled(find("#stop"))).isFalse();
        }
        await().until(() -> find("#status").getText().equals("Stopped."));
        assertThat(progress()).isLessThan(1);
        assertThat(isEnabled(find("#start"))).isTrue();
    }

    @Test
    void stoppedRaceShowsTheSamePartOfBothRoundsAndNamesItsWorkload() throws Exception {
        open("?seconds=4");
        find("[value=WAIT]").click();
        find("#start").click();
        await().until(() -> find("#empty").getText().contains("These exports are on virtual threads"));
        assertThat(find("#queue h2").getText()).isEqualTo("Exports on fibers 0");
        await().until(() -> find("#status").getText().startsWith("Step 3"));

        find("#stop").click();
        await().until(() -> find("#status").getText().equals("Stopped."));
        find("[value=QUERY]").click();

        assertThat(find("#fibers .scope").getText())
                .matches("Partial: \\d\\.\\d of 4 s with “wait”")
                .isEqualTo(find("#virtualThreads .scope").getText());
    }

    @Test
    void overloadPlotsTheAnswersOfBothSides() {
        open("?seconds=3");

        find("#startOverload").click();

        await().until(() -> find("#overloadStatus").getText().contains("step 1 of 2"));
        assertThat(isEnabled(find("#start"))).isFalse();
        await().until(() -> isEnabled(find("#start")));
        assertThat(find("#overloadStatus").getText())
                .matches("Of 180 requests, Tomcat's threads answered \\d+ in time, and fibers \\d+\\.");
        assertThat(pixelsOf("virtualThreads", "goodput")).isPositive();
        assertThat(pixelsOf("fibers", "goodput")).isPositive();
    }

    @Test
    void cancelledRowGoesAfterATap() throws Exception {
        browser.executeCdpCommand("Emulation.setTouchEmulationEnabled", Map.of("enabled", true));
        resize(390, 800);
        try (HeldExports _ = new HeldExports(book)) {
            Fiber<?> export = startListed(1);

            tap(find(export, ".cancel"));

            await().until(export::isCancelled);
            await().until(() -> find("#empty").isDisplayed());
        }
    }

    @Test
    void exportIsNotListedInItsFirstHalfSecond() throws Exception {
        browser.executeScript("""
                new MutationObserver(() => window.firstAge ||= document.querySelector('[data-id]:not(.vacant) .age')?.textContent)
                    .observe(document.getElementById('exports'), {childList: true, subtree: true});
                """);
        try (HeldExports _ = new HeldExports(book)) {
            startListed(1);

            assertThat((Number) browser.executeScript("return parseFloat(firstAge)"))
                    .matches(seconds -> seconds.doubleValue() >= 0.5);
        }
    }

    @Test
    void keyboardKeepsItsPlace() throws Exception {
        try (HeldExports _ = new HeldExports(book)) {
            Fiber<?> export = startListed(1);
            find(export, ".promote").sendKeys(Keys.ENTER);
            await().until(() -> !isEnabled(find(export, ".promote")));
            assertThat(focused()).isEqualTo(find(export, ".promote"));

            WebElement row = find(rowOf(export));
            new Actions(browser).sendKeys(Keys.TAB, Keys.ENTER).perform();
            await().until(() -> focused().equals(row));
            assertThat(export).isCancelled();
        }

        find("#start").sendKeys(Keys.ENTER);
        await().until(() -> isEnabled(find("#stop")));
        assertThat(focused()).isEqualTo(find("#start"));
        // The first key must do nothing, or the console would show a 409.
        new Actions(browser).sendKeys(Keys.ENTER, Keys.TAB, Keys.ENTER).perform();
        await().until(() -> find("#status").getText().equals("Stopped."));
        assertThat(focused()).isEqualTo(find("#stop"));
    }

    @Test
    void lastCallIsOneCall() throws Exception {
        AtomicBoolean first = new AtomicBoolean(true);
        open("?seconds=1");
        find("[value=WAIT]").click();
        try (HeldExports _ = new HeldExports(book, () -> first.getAndSet(false))) {
            find("#start").click();

            await().until(() -> find("#status").getText().equals("Waiting for the last call of this round…"));

            find("#stop").click();
            await().until(() -> find("#status").getText().equals("Stopped."));
        }
    }

    @Test
    void buttonsPromoteAndCancelExports() throws Exception {
        try (HeldExports _ = new HeldExports(book)) {
            Fiber<?> promoted = startListed(1);
            Fiber<?> cancelled = startListed(2);

            find(promoted, ".promote").click();
            await().until(() -> !isEnabled(find(promoted, ".promote")));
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
                        .noneMatch(button -> button.isDisplayed() && isEnabled(button));
                assertThat(layout()).isEqualTo(layout);
            } finally {
                suspension.end();
            }
            await().until(() -> find(export, ".cancel").isDisplayed());
            assertThat(find("#problem").isDisplayed()).isFalse();
            assertThat(isEnabled(find("#start"))).isTrue();
        }
    }

    @Test
    void refusalIsShownAndThenGoesByItself() {
        open("?seconds=99");

        find("#start").click();

        await().until(() -> find("#problem").getText().contains("from 1 to 20"));
        await().until(() -> !find("#problem").isDisplayed());
        assertThat(console()).singleElement().asString().contains("400");
    }

    @Test
    void nothingIsCutOffAndTheListCanBeFoundAtAnyWidth() throws Exception {
        try (HeldExports _ = new HeldExports(book)) {
            startListed(1);
            for (int width : List.of(360, 768, 1280)) {
                resize(width, 800);
                await().atMost(Duration.ofSeconds(20))
                        .untilAsserted(() ->
                                assertThat(overflowing()).as("at %d px", width).isEmpty());

                assertThat(isInSight("#jump") || isInSight("#queue h2"))
                        .as("at %d px", width)
                        .isTrue();
            }
        }
    }

    @Test
    void phoneKeepsStopInSightAndTheTitleClearOfTheBanner() {
        resize(360, 740);
        assertThat(find("#queue").getSize().getHeight()).as("the empty list").isLessThan(200);
        browser.executeScript("document.getElementById('queue').scrollIntoView()");
        assertThat(List.of("#queue h2", "#stop", "#progress", "#status")).allMatch(this::isInSight);

        browser.executeScript("scrollTo(0, 0)");
        suspension.begin();
        try {
            await().until(() -> find("#problem").isDisplayed());

            assertThat(List.of("#problem", ".product", "h1", "#stop")).allMatch(this::isInSight);
        } finally {
            suspension.end();
        }
    }

    @Test
    void allTextHasEnoughContrast() {
        assertThat((List<?>) browser.executeScript("""
                const linear = channel => channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4;
                const luminance = colour => colour.match(/\\d+/g).slice(0, 3)
                    .reduce((sum, channel, at) => sum + [0.2126, 0.7152, 0.0722][at] * linear(channel / 255), 0);
                const behind = element => {
                  const colour = getComputedStyle(element).backgroundColor;
                  return colour.startsWith('rgba') ? behind(element.parentElement) : colour;
                };
                const contrast = element => {
                  const pair = [getComputedStyle(element).color, behind(element)].map(colour => luminance(colour) + 0.05);
                  return Math.max(...pair) / Math.min(...pair);
                };
                return [...document.body.querySelectorAll('*')]
                    .filter(element => element.textContent.trim() && contrast(element) < 4.5)
                    .map(element => `${element.textContent}: ${contrast(element)}`);
                """)).isEmpty();
    }

    private void open(String query) {
        browser.get(Client.onPort(port).root() + query);
        await().until(() -> isEnabled(find("#start")));
    }

    private static boolean isEnabled(WebElement button) {
        return !"true".equals(button.getDomAttribute("aria-disabled"));
    }

    private WebElement focused() {
        return browser.switchTo().activeElement();
    }

    /** Tells whether the middle of an element is on the screen, with nothing on top of it. */
    private boolean isInSight(String selector) {
        return (Boolean) browser.executeScript("""
                const [element] = arguments;
                const {x, y, width, height} = element.getBoundingClientRect();
                return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
                """, find(selector));
    }

    private void tap(WebElement button) {
        Object middle = browser.executeScript("""
                const [button] = arguments;
                button.scrollIntoView({block: 'center'});
                const {x, y, width, height} = button.getBoundingClientRect();
                return {x: x + width / 2, y: y + height / 2};
                """, button);
        browser.executeCdpCommand(
                "Input.dispatchTouchEvent", Map.of("type", "touchStart", "touchPoints", List.of(middle)));
        browser.executeCdpCommand("Input.dispatchTouchEvent", Map.of("type", "touchEnd", "touchPoints", List.of()));
    }

    /** Returns the elements that are too narrow for their content, when the figures are at their widest. */
    private List<?> overflowing() {
        return (List<?>) browser.executeScript("""
                document.querySelectorAll('dd').forEach(figure => figure.textContent = '888 ms');
                document.querySelectorAll('.scope').forEach(scope => scope.textContent = 'Partial: 18.8 of 20 s with “compute”');
                return [...document.querySelectorAll('html, pre, dt, dd, td, fieldset, #status, .scope')]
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
