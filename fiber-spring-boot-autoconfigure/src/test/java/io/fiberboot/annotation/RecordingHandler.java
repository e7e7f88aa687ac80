package io.fiberboot.annotation;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.MDC;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;

/** Keeps the failures of void methods for a test to take. */
public final class RecordingHandler implements AsyncUncaughtExceptionHandler {
    public final BlockingQueue<Report> reports = new LinkedBlockingQueue<>();

    public record Report(Throwable failure, String method, List<Object> arguments, String request) {}

    @Override
    public void handleUncaughtException(Throwable failure, Method method, Object... arguments) {
        reports.add(new Report(failure, method.getName(), Arrays.asList(arguments), MDC.get("request")));
    }

    public Report next() throws InterruptedException {
        Report report = reports.poll(30, SECONDS);
        assertThat(report).as("a report").isNotNull();
        return report;
    }
}
