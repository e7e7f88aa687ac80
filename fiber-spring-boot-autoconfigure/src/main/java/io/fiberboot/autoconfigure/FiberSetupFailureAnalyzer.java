package io.fiberboot.autoconfigure;

import io.fiberboot.internal.support.FiberSetupException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Shows a mistake and its cure in place of a stack trace. It comes before analyzers of the exceptions that wrap it. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class FiberSetupFailureAnalyzer extends AbstractFailureAnalyzer<FiberSetupException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, FiberSetupException cause) {
        return new FailureAnalysis(cause.problem(), cause.cure(), cause);
    }
}
