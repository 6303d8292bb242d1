package dev.highwater.spring;

import static java.util.Objects.requireNonNull;

import dev.highwater.runtime.TransactionHook;
import jakarta.persistence.Cache;
import jakarta.persistence.EntityManagerFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.function.Function;
import org.hibernate.CacheMode;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * A Hibernate session on the handler's connection, which {@code JpaTransactionManager} takes for a
 * transaction under way. Hibernate's commit only writes: the real one comes later.
 */
final class HibernateParticipant implements Participant {
  private final EntityManagerFactory factory;
  private final Connection lent;
  private final Session session;
  private boolean used;
  private boolean ending;

  static Function<Connection, Participant> of(EntityManagerFactory factory) {
    SessionFactory sessions = factory.unwrap(SessionFactory.class);
    return connection -> new HibernateParticipant(factory, sessions, connection);
  }

  private HibernateParticipant(
      EntityManagerFactory factory, SessionFactory sessions, Connection lent) {
    this.factory = factory;
    this.lent = lent;
    Connection connection =
        (Connection)
            Proxy.newProxyInstance(
                HibernateParticipant.class.getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> call(method, arguments));
    session = sessions.withOptions().connection(connection).openSession();
    // What this session reads and writes may yet be rolled back, so it must stay out of caches.
    session.setCacheMode(CacheMode.IGNORE);
    session.beginTransaction();
    TransactionSynchronizationManager.bindResource(factory, new ActiveHolder(session));
  }

  private @Nullable Object call(Method method, Object @Nullable [] arguments) throws Throwable {
    String name = method.getName();
    if (ending && arguments == null && (name.equals("commit") || name.equals("rollback"))) {
      return null;
    }
    used |= name.startsWith("prepare") || name.equals("createStatement");
    try {
      return method.invoke(lent, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  @Override
  public boolean isRollbackOnly() {
    return session.getTransaction().getRollbackOnly();
  }

  @Override
  public void finish(TransactionHook.Completion completion) {
    ending = true;
    session.getTransaction().commit();
    Cache cache = factory.getCache();
    if (used && cache != null) {
      // Until the real commit, other sessions may cache the rows as they were.
      completion.whenEnded(unused -> cache.evictAll());
    }
  }

  @Override
  public void leave() {
    ending = true;
    TransactionSynchronizationManager.unbindResourceIfPossible(factory);
    try (session) {
      if (session.getTransaction().isActive()) {
        session.getTransaction().rollback();
      }
    }
  }

  private static final class ActiveHolder extends EntityManagerHolder {
    ActiveHolder(Session session) {
      super(session);
      setTransactionActive(true);
      setSynchronizedWithTransaction(true);
    }
  }
}
