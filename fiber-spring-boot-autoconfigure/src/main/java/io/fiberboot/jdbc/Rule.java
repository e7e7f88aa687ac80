package io.fiberboot.jdbc;

import org.jspecify.annotations.Nullable;

/** What a JDBC method is to a fiber that may be cancelled. */
enum Rule {
    /** It only touches memory, and is called for each column. */
    DIRECT,
    /** It may do I/O, which no interrupt must meet. */
    GUARD,
    /** Like {@link #GUARD}, but the caller wants the driver's own object. */
    UNWRAP,
    EXECUTE,
    FETCH,
    COMMIT,
    ROLL_BACK,
    AUTO_COMMIT_ON,
    CLOSE,
    EQUALS,
    HASH_CODE;

    static Rule of(String method, @Nullable Object @Nullable [] arguments, boolean ofConnection) {
        return switch (method) {
            case "getInt",
                    "getLong",
                    "getDouble",
                    "getBoolean",
                    "getBigDecimal",
                    "getTimestamp",
                    "wasNull",
                    "setInt",
                    "setLong",
                    "setDouble",
                    "setBoolean",
                    "setBigDecimal",
                    "setTimestamp",
                    "setString",
                    "setNull" -> DIRECT;
            case "execute",
                    "executeQuery",
                    "executeUpdate",
                    "executeLargeUpdate",
                    "executeBatch",
                    "executeLargeBatch",
                    "insertRow",
                    "updateRow",
                    "deleteRow" -> EXECUTE;
            case "next", "getMoreResults" -> FETCH;
            case "commit" -> ofConnection ? COMMIT : GUARD;
            case "rollback" -> ofConnection && arguments == null ? ROLL_BACK : GUARD;
            case "setAutoCommit" -> arguments != null && Boolean.TRUE.equals(arguments[0]) ? AUTO_COMMIT_ON : GUARD;
            case "close" -> ofConnection && arguments == null ? CLOSE : GUARD;
            case "unwrap" -> UNWRAP;
            case "equals" -> EQUALS;
            case "hashCode" -> HASH_CODE;
            default -> GUARD;
        };
    }
}
