package io.fiberboot.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;
import static org.mockito.Mockito.withSettings;

import io.fiberboot.algorithm.SharedWork;
import io.fiberboot.fiber.ThisFiber;
import io.fiberboot.testing.Managers;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.invocation.Invocation;

/** The written classes behave as the objects that they stand for. */
class JdbcProxyTest {
    private static final String H2 = "jdbc:h2:mem:";

    @RegisterExtension
    final Managers managers = new Managers();

    /** What a driver may add to the standard's. */
    public interface VendorConnection extends Connection {
        @Override
        VendorStatement createStatement();

        void commit(boolean waitForLog) throws SQLException;

        double tune(long first, int second, double third);
    }

    /** See {@link VendorConnection}. */
    public interface VendorStatement extends Statement {}

    private static BorrowedConnection borrowed(Connection pooled) {
        return new BorrowedConnection(
                new ConnectionSource("pool", List.of()), new Claim(Thread.currentThread(), null, 0), pooled);
    }

    @ParameterizedTest
    @ValueSource(classes = {Connection.class, CallableStatement.class, ResultSet.class, DatabaseMetaData.class})
    void everyMethodReachesItsTargetWithItsArguments(Class<?> type) {
        Object target = mock(type);
        Object proxy = ProxyClasses.newProxy(
                target, borrowed(target instanceof Connection own ? own : mock(Connection.class)), null);

        managers.start(SharedWork.factory(), 1)
                .spawn(() -> {
                    for (Method method : type.getMethods()) {
                        if (!Modifier.isStatic(method.getModifiers())) {
                            assertForwarded(method, proxy, target);
                        }
                    }
                    return true;
                })
                .join();
    }

    private static void assertForwarded(Method method, Object proxy, Object target) throws Exception {
        Object[] arguments = IntStream.range(0, method.getParameterCount())
                .mapToObj(index -> sample(method.getParameterTypes()[index], index))
                .toArray();
        method.invoke(proxy, arguments);
        Invocation last = List.copyOf(mockingDetails(target).getInvocations()).getLast();
        assertThat(last.getMethod().getName()).isEqualTo(method.getName());
        assertThat(last.getMethod().getParameterTypes()).isEqualTo(method.getParameterTypes());
        assertThat(last.getRawArguments()).as("%s", method).isEqualTo(arguments);
    }

    private static Object sample(Class<?> type, int index) {
        if (!type.isPrimitive() || type == boolean.class) {
            return type == String.class ? "text " + index : Array.get(Array.newInstance(type, 1), 0);
        }
        Object widened = Array.newInstance(type, 1);
        Array.setByte(widened, 0, (byte) (index + 1));
        return Array.get(widened, 0);
    }

    @Test
    void vendorsInterfacesStayAndTheirStatementsLeadBackToTheProxy() throws SQLException {
        VendorConnection pooled = mock(VendorConnection.class, withSettings().stubOnly());
        VendorStatement own = mock(VendorStatement.class);
        when(pooled.tune(1, 2, 3)).thenReturn(4.0);
        when(pooled.createStatement()).thenReturn(own);
        when(own.getConnection()).thenReturn(pooled);

        VendorConnection connection = (VendorConnection) JdbcProxy.of(borrowed(pooled));

        assertThat(connection.tune(1, 2, 3)).isEqualTo(4.0);
        assertThat(connection.createStatement().getConnection()).isSameAs(connection);
        assertThat(((Connection) connection).createStatement().getConnection()).isSameAs(connection);
    }

    @Test
    void cancelledFiberCannotCommitThroughAVendorsOverload() throws SQLException {
        VendorConnection pooled = mock(VendorConnection.class);
        VendorConnection connection = (VendorConnection) JdbcProxy.of(borrowed(pooled));

        managers.start(SharedWork.factory(), 1)
                .spawn(() -> {
                    ThisFiber.current().orElseThrow().cancel(false);
                    connection.commit(true);
                    return true;
                })
                .terminated()
                .join();

        verify(pooled).rollback();
        verify(pooled, never()).commit(true);
    }

    @Test
    void failureComesThroughAsItIsAndEndsTheStatement() throws SQLException {
        try (Connection connection = JdbcProxy.of(borrowed(new org.h2.Driver().connect(H2, new Properties())));
                PreparedStatement statement = connection.prepareStatement("select 1 / ?")) {
            statement.setInt(1, 0);

            assertThatThrownBy(statement::executeQuery)
                    .isInstanceOf(SQLException.class)
                    .hasMessageContaining("zero");
            assertThat(JdbcProxy.behind(connection).claim.executing).isFalse();
        }
    }

    @Test
    void driverMayComeFromAClassLoaderThatKnowsNothingOfTheStarter() throws Exception {
        URL[] jar = {org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader isolated = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
            Class<? extends Driver> type = isolated.loadClass("org.h2.Driver").asSubclass(Driver.class);
            Connection pooled = type.getConstructor().newInstance().connect(H2, new Properties());
            try (Connection connection = JdbcProxy.of(borrowed(pooled));
                    Statement statement = connection.createStatement();
                    ResultSet row = statement.executeQuery("select 42")) {
                assertThat(row.next()).isTrue();
                assertThat(row.getInt(1)).isEqualTo(42);
                assertThat(row.getStatement()).isSameAs(statement);
                assertThat(connection).isInstanceOf(isolated.loadClass("org.h2.engine.CastDataProvider"));
            }
        }
    }
}
