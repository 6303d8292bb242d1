package dev.highwater.test;

import static java.util.Objects.requireNonNull;

import dev.highwater.spi.Dedupe;
import dev.highwater.spi.SinkException;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What befalls the commits of a sink, or the writes of a dedupe store.
 *
 * @param dies whether the process is dead before one
 * @param losesReply whether one that has taken effect reports a lost connection
 */
record Commits(BooleanSupplier dies, BooleanSupplier losesReply) {

  /** Returns a stand-in for a sink or a store, which passes every call on. */
  <T> T of(Class<T> type, Object real) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> call(real, method, arguments)));
  }

  private @Nullable Object call(Object real, Method method, @Nullable Object[] arguments)
      throws Throwable {
    boolean commits = method.getName().equals(real instanceof Dedupe.Session ? "write" : "commit");
    if (commits && dies.getAsBoolean()) {
      throw SinkException.blocking("The test has crashed the pipeline.");
    }
    Object result;
    try {
      result = method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
    if (commits && losesReply.getAsBoolean()) {
      throw new SinkException(SinkException.Kind.PASSING, "The reply to a commit was lost.", null);
    }
    Class<?> type = method.getReturnType();
    boolean leadsToCommit =
        type == SinkSession.class || type == SinkTransaction.class || type == Dedupe.Session.class;
    return leadsToCommit ? of(type, result) : result;
  }
}
