package io.fiberboot.internal.support;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * Says that the arguments of a call give no valid priority or tenant. They may be a client's text, so a request is
 * answered with 400, and the message has them only shortened and escaped. There is no cause, which might have them whole.
 */
@ResponseStatus(HttpStatus.BAD_REQUEST) // The JVM ignores it if Spring's web module is absent.
public final class InvalidNameException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public InvalidNameException(String message) {
        super(message);
    }

    /**
     * Throws if the name of a tenant is too long.
     *
     * @param source what gave it, as the subject of a sentence
     */
    public static void checkTenant(String name, Object source) {
        if (Spelling.isTooLong(name)) {
            throw new InvalidNameException(source + " gave the tenant " + Spelling.quote(name) + ", which is too long. "
                    + Spelling.LENGTH_RULE);
        }
    }
}
