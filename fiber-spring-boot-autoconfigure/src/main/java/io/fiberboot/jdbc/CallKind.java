package io.fiberboot.jdbc;

/** What a JDBC method is to a fiber that may be cancelled, and the methods of {@link JdbcProxy} that go around it. */
enum CallKind {
    /** It only touches memory, and is called for each column. Nothing goes around it. */
    DIRECT("", ""),
    /** It may do I/O, which no interrupt must meet. */
    GUARD("beginGuarded", "endGuarded"),
    /** It reads on in a statement's results, which the server may still be computing. */
    FETCH("beginFetch", "endGuarded"),
    EXECUTE("beginStatement", "endStatement"),
    COMMIT("beginCommit", "endCommit"),
    /** Like {@link #GUARD}, but the caller wants the driver's own object. */
    UNWRAP("beginUnwrap", "endGuarded");

    final String begin;
    final String end;

    CallKind(String begin, String end) {
        this.begin = begin;
        this.end = end;
    }

    /** Goes by the name alone, so that a vendor's overloads are covered. */
    static CallKind of(String method, boolean ofConnection) {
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
            case "unwrap" -> UNWRAP;
            default -> GUARD;
        };
    }
}
