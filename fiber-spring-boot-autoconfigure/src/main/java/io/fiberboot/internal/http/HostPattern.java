package io.fiberboot.internal.http;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** A host's name or address, or {@code *.} and a domain, which stands for every host below that. */
public final class HostPattern {
    private static final Pattern NAME = Pattern.compile("(\\*\\.)?[a-z0-9_-]+(\\.[a-z0-9_-]+)*");
    private static final Pattern IPV6 = Pattern.compile("([0-9a-f]*:){2,}[0-9a-f.]*");
    private static final Pattern URL =
            Pattern.compile("(?s)^(?:[^/]*//)?(?:[^/?#]*@)?([^/?#]*?)(?::\\d*)?(?:[/?#].*)?$");

    private final String text;

    private HostPattern(String text) {
        this.text = text;
    }

    /** Returns nothing if the text is no pattern. */
    public static Optional<HostPattern> parse(String text) {
        return Optional.of(normalize(text))
                .filter(host ->
                        NAME.matcher(host).matches() || IPV6.matcher(host).matches())
                .map(HostPattern::new);
    }

    /** Returns the host alone, of a text that may also have a scheme, a user, a port and a path. */
    public static String hostIn(String url) {
        return URL.matcher(url).replaceFirst("$1");
    }

    static String normalize(String host) {
        String lower = host.toLowerCase(Locale.ROOT);
        if (lower.startsWith("[") && lower.endsWith("]")) {
            return lower.substring(1, lower.length() - 1);
        }
        return lower.endsWith(".") ? lower.substring(0, lower.length() - 1) : lower;
    }

    boolean matches(String normalized) {
        int domain = text.length() - 1;
        return text.startsWith("*")
                ? normalized.regionMatches(normalized.length() - domain, text, 1, domain)
                : normalized.equals(text);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof HostPattern pattern && text.equals(pattern.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
