package dev.highwater.cli.verify;

import dev.highwater.spi.Ledger;
import dev.highwater.spi.Sink;
import dev.highwater.spi.SinkSession;
import dev.highwater.spi.SinkTransaction;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lends an open session to a reader of progress, with no parked change in sight. One parked change
 * holds a high-water mark back for good, and no other row could then be decided.
 */
record PastParked(Object real) implements InvocationHandler {
  static Sink of(SinkSession session) {
    return consumer -> wrap(SinkSession.class, session);
  }

  private static <T> T wrap(Class<T> type, Object real) {
    return type.cast(
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new PastParked(real)));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    if (real instanceof SinkSession && method.getName().equals("close")) {
      return null;
    }
    if (method.getName().equals("lowestParked")) {
      return Optional.empty();
    }
    if (method.getName().equals("parkedCount")) {
      return 0L;
    }
    try {
      Object result = method.invoke(real, arguments);
      Class<?> type = method.getReturnType();
      return type == SinkTransaction.class || type == Ledger.class ? wrap(type, result) : result;
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }
}
