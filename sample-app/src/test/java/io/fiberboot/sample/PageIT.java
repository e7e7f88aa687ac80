package io.fiberboot.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.boot.test.context.SpringBootTest.WebEnvironment.RANDOM_PORT;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.sample.orders.ExportJobs;
import io.fiberboot.scheduler.Scheduler;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;

/** Uses the page in headless Chromium. Only the profile {@code browser} compiles and runs this. */
@SpringBootTest(webEnvironment = RANDOM_PORT)
class PageIT {
    @Value("${local.server.port}")
    private int port;

    @Autowired
    private Scheduler scheduler;

    @Autowired
    private ExportJobs exports;

    private ChromeDriver browser;

    @BeforeEach
    void openPage(@TempDir Path profile) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync")
                .addArguments("--disable-background-networking", "--disable-component-update")
                .addArguments("--user-data-dir=" + profile, "--window-size=1440,965", "--hide-scrollbars");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium refuses to start as root otherwise.
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        browser.get(Client.onPort(port).root().toString());
        await().until(() -> find("#start").isEnabled());
    }

    @AfterEach
    void checkConsoleAndQuit() {
        try {
            assertThat(browser.manage().logs().get(LogType.BROWSER))
                    .as("the browser's console")
                    .isEmpty();
        } finally {
            browser.quit();
        }
    }

    @Test
    void racePlotsBothContendersWithNothingFromAnotherHost() throws Exception {
        find("#start").click();
        await().until(() -> find("#status").getText().startsWith("Step 1"));
        // Shortly before the end both lines are drawn, and exports still wait.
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
    void stopEndsTheRaceEarly() {
        find("#start").click();
        await().until(() -> find("#stop").isEnabled());
        find("#stop").click();
        await().until(() -> find("#status").getText().equals("Stopped."));

        assertThat(progress()).isLessThan(1);
        assertThat(find("#start").isEnabled()).isTrue();
    }

    @Test
    void buttonsPromoteAndCancelWaitingExports() throws Exception {
        try (Permits _ = new Permits(scheduler)) {
            Fiber<?> promoted = exports.start(1);
            Fiber<?> cancelled = exports.start(2);
            await().until(() -> find("#waiting").getText().equals("2"));

            find("[data-id='" + promoted.id() + "'] .promote").click();
            await().until(() -> find(".promoted .id").getText().equals("#" + promoted.id()));
            find("[data-id='" + cancelled.id() + "'] .cancel").click();
            await().until(() -> find("#waiting").getText().equals("1"));

            assertThat(promoted.properties().getPriority()).isZero();
            assertThat(cancelled).isCancelled();
        }
        await().until(() -> find("#empty").isDisplayed());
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
                .ignoreException(NoSuchElementException.class);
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
