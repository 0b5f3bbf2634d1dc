// The peer: an embedded Tomcat that sells as the textbook does, with DECR and then a durable INSERT.
// It has no window, no limits and no order database, and it keeps its connections open for ever.
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.catalina.startup.Tomcat;

public class TomcatSale extends HttpServlet {
  static final URI REDIS = URI.create(System.getenv("REDIS"));
  static final URI MYSQL = URI.create(System.getenv("MYSQL"));
  static final ThreadLocal<Redis> redis = new ThreadLocal<>();
  static HikariDataSource pool;

  /** Just enough of the protocol for commands with one-line replies, on one connection for each thread. */
  static class Redis {
    final Socket socket = new Socket(REDIS.getHost(), REDIS.getPort());
    final BufferedReader replies = new BufferedReader(new InputStreamReader(socket.getInputStream()));

    Redis() throws IOException {
      socket.setTcpNoDelay(true);
      call("AUTH", REDIS.getUserInfo().split(":")[1]);
    }

    String call(String command, String argument) throws IOException {
      String request = "*2\r\n$" + command.length() + "\r\n" + command + "\r\n$" + argument.length() + "\r\n" + argument + "\r\n";
      socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
      return replies.readLine().substring(1);
    }
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
    if (redis.get() == null) redis.set(new Redis());
    String sale = request.getPathInfo().split("/")[1];
    if (Long.parseLong(redis.get().call("DECR", "tomcat:" + sale)) < 0) {
      answer(response, 409, "{\"outcome\":\"sold_out\"}");
      return;
    }
    try (var connection = pool.getConnection();
        var insert = connection.prepareStatement("INSERT INTO orders (sale, buyer) VALUES (?, ?)", Statement.RETURN_GENERATED_KEYS)) {
      insert.setString(1, sale);
      insert.setString(2, request.getHeader("x-buyer-id"));
      insert.executeUpdate();
      var keys = insert.getGeneratedKeys();
      keys.next();
      answer(response, 201, "{\"outcome\":\"won\",\"orderId\":\"" + keys.getLong(1) + "\"}");
    } catch (SQLException error) {
      redis.get().call("INCR", "tomcat:" + sale);
      answer(response, 503, "{\"outcome\":\"unknown\"}");
    }
  }

  static void answer(HttpServletResponse response, int status, String json) throws IOException {
    response.setStatus(status);
    response.setContentType("application/json");
    response.getOutputStream().write(json.getBytes(StandardCharsets.US_ASCII));
  }

  public static void main(String[] arguments) throws Exception {
    var config = new HikariConfig();
    config.setJdbcUrl("jdbc:mariadb://" + MYSQL.getHost() + ":" + MYSQL.getPort() + "/tomcat?allowPublicKeyRetrieval=true");
    config.setUsername(MYSQL.getUserInfo().split(":")[0]);
    config.setPassword(MYSQL.getUserInfo().split(":")[1]);
    config.setMaximumPoolSize(Integer.parseInt(System.getenv("POOL_SIZE")));
    pool = new HikariDataSource(config);

    var tomcat = new Tomcat();
    tomcat.setBaseDir(System.getenv("FOLDER"));
    tomcat.setPort(Integer.parseInt(System.getenv("PORT")));
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    tomcat.getConnector().setProperty("maxKeepAliveRequests", "-1");
    tomcat.getConnector().setProperty("acceptCount", "1024");
    var context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "sale", new TomcatSale());
    context.addServletMappingDecoded("/sales/*", "sale");
    tomcat.start();
    System.out.println("ready to sell");
    tomcat.getServer().await();
  }
}
