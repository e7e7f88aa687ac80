package io.fiberboot.sample.orders;

import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.RejectedExecutionException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;

/** Turns exceptions into answers, whether they were thrown at the caller or failed a fiber. */
@RestControllerAdvice
@Order(Ordered.HIGHEST_PRECEDENCE) // Before Spring's, which says only that it failed to convert a parameter.
class Problems {
    @ExceptionHandler
    ProblemDetail overloaded(RejectedExecutionException rejection) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.SERVICE_UNAVAILABLE, rejection.getMessage());
    }

    @ExceptionHandler
    ProblemDetail notFound(NotFoundException missing) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.NOT_FOUND, missing.getMessage());
    }

    @ExceptionHandler
    ProblemDetail malformed(MethodArgumentTypeMismatchException mismatch) {
        String expected = describe(mismatch.getParameter().getParameterType());
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.BAD_REQUEST,
                "%s must be %s, but is '%s'.".formatted(mismatch.getName(), expected, mismatch.getValue()));
    }

    private static String describe(Class<?> type) {
        if (type.isEnum()) {
            return "one of " + Arrays.toString(type.getEnumConstants());
        }
        return type == Instant.class ? "a time such as 2030-01-01T09:00:00Z" : "a whole number";
    }
}
