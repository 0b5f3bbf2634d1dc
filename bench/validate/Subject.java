import com.zaxxer.hikari.HikariDataSource;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.LogManager;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.util.ServerInfo;

/**
 * The server that predictions are held against. It prints Tomcat's version. Then each line on standard input is a
 * list of name=value settings: it starts a fresh Tomcat in this warm JVM, and prints the port. "stop PORT" stops one,
 * and the end of input stops them all.
 */
public class Subject {
  private static final String CONNECTOR = "connector.";

  public static void main(String[] args) throws Exception {
    LogManager.getLogManager().reset();
    System.out.println(ServerInfo.getServerNumber());
    var running = new HashMap<String, Tomcat>();
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      if (line.startsWith("stop ")) {
        Tomcat tomcat = running.remove(line.substring("stop ".length()));
        tomcat.stop();
        tomcat.destroy();
        System.out.println("stopped");
        continue;
      }
      var settings = new Properties();
      settings.load(new StringReader(line.replace(' ', '\n')));
      Tomcat tomcat = start(args[0], settings);
      String port = String.valueOf(tomcat.getConnector().getLocalPort());
      running.put(port, tomcat);
      System.out.println(port);
    }
    System.exit(0);
  }

  private static Tomcat start(String directory, Properties settings) throws Exception {
    var connector = new Connector("org.apache.coyote.http11.Http11NioProtocol");
    connector.setPort(0);
    connector.setProperty("address", "127.0.0.1");
    for (String name : settings.stringPropertyNames()) {
      boolean isForConnector = name.startsWith(CONNECTOR);
      if (isForConnector && !connector.setProperty(name.substring(CONNECTOR.length()), settings.getProperty(name))) {
        throw new IllegalArgumentException("Tomcat has no setting " + name);
      }
    }
    var tomcat = new Tomcat();
    tomcat.setBaseDir(directory);
    tomcat.getEngine().setName("subject" + System.nanoTime());
    tomcat.setConnector(connector);
    var context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "work", new Work(settings));
    context.addServletMappingDecoded("/*", "work");
    tomcat.start();
    return tomcat;
  }

  /** Sleeps, computes, calls Redis and updates one row, as far as the settings ask for each. */
  static class Work extends HttpServlet {
    private final boolean exponential;
    private final double sleepMs;
    private final double cpuRounds;
    private final int redisPort;
    private final String redisPassword;
    private final byte[] redisCommand;
    private final double underLockMs;
    private final HikariDataSource pool;
    private final ThreadLocal<Socket> redis = new ThreadLocal<>();

    Work(Properties settings) throws SQLException {
      exponential = "exponential".equals(settings.getProperty("distribution"));
      sleepMs = Double.parseDouble(settings.getProperty("sleepMs", "0"));
      cpuRounds = Double.parseDouble(settings.getProperty("cpuRounds", "0"));
      redisPort = Integer.parseInt(settings.getProperty("redisPort", "0"));
      redisPassword = settings.getProperty("redisPassword", "");
      String script = "local x = 0 for i = 1, %s do x = x + i end return redis.call('incr', KEYS[1])";
      redisCommand = ("EVAL \"" + script.formatted(settings.getProperty("redisRounds")) + "\" 1 hits\r\n").getBytes();
      underLockMs = Double.parseDouble(settings.getProperty("underLockMs", "0"));
      pool = settings.containsKey("jdbcUrl") ? openPool(settings.getProperty("jdbcUrl")) : null;
    }

    private static HikariDataSource openPool(String url) throws SQLException {
      var pool = new HikariDataSource();
      pool.setJdbcUrl(url);
      pool.setAutoCommit(false);
      try (Connection connection = pool.getConnection(); Statement sql = connection.createStatement()) {
        sql.execute("CREATE TABLE item (id INT PRIMARY KEY, sold INT NOT NULL)");
        sql.execute("CREATE TABLE sale (id INT AUTO_INCREMENT PRIMARY KEY, item INT NOT NULL)");
        sql.execute("INSERT INTO item VALUES (1, 0)");
        connection.commit();
      }
      return pool;
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws IOException, ServletException {
      double size = exponential ? ThreadLocalRandom.current().nextExponential() : 1;
      sleep(sleepMs * size);
      long result = compute((long) (cpuRounds * size));
      if (redisPort > 0) callRedis();
      if (pool != null) sell();
      response.getWriter().print(result);
    }

    private static void sleep(double ms) {
      long until = System.nanoTime() + (long) (ms * 1e6);
      for (long left; (left = until - System.nanoTime()) > 0; ) LockSupport.parkNanos(left);
    }

    /** A fixed amount of work, not of time, so its cost has to be measured. */
    private static long compute(long rounds) {
      long x = 1;
      for (long i = 0; i < rounds; i++) x = (x ^ (x >>> 29)) * 0x9E3779B97F4A7C15L + i;
      return x;
    }

    private void callRedis() throws IOException {
      if (redis.get() == null) {
        redis.set(new Socket("127.0.0.1", redisPort));
        if (!redisPassword.isEmpty()) send(("AUTH " + redisPassword + "\r\n").getBytes());
      }
      send(redisCommand);
    }

    private void send(byte[] command) throws IOException {
      redis.get().getOutputStream().write(command);
      byte[] reply = new byte[256];
      if (redis.get().getInputStream().read(reply) < 0 || reply[0] == '-') throw new IOException("Redis refused");
    }

    private void sell() throws ServletException {
      try (Connection connection = pool.getConnection(); Statement sql = connection.createStatement()) {
        sql.execute("UPDATE item SET sold = sold + 1 WHERE id = 1");
        sleep(underLockMs);
        sql.execute("INSERT INTO sale (item) VALUES (1)");
        connection.commit();
      } catch (SQLException error) {
        throw new ServletException(error);
      }
    }

    @Override
    public void destroy() {
      if (pool != null) pool.close();
    }
  }
}
