package example;

import java.security.Principal;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.oauth2.core.DelegatingOAuth2TokenValidator;
import org.springframework.security.oauth2.jose.jws.SignatureAlgorithm;
import org.springframework.security.oauth2.jwt.JwtAudienceValidator;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.JwtTypeValidator;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Greets the bearer of an access token, by its signature alone. A bound token also needs its DPoP proof. */
@SpringBootApplication
@RestController
public class Greeter {
  public static void main(String[] args) {
    SpringApplication.run(Greeter.class, args);
  }

  /** The default decoder refuses the type at+jwt. */
  @Bean
  JwtDecoder jwtDecoder(@Value("${IDENTITY_ISSUER}") String issuer) {
    var decoder = NimbusJwtDecoder.withJwkSetUri(issuer + "/.well-known/jwks.json")
        .jwsAlgorithm(SignatureAlgorithm.ES256)
        .validateType(false) // JwtTypeValidator does it instead
        .build();
    decoder.setJwtValidator(new DelegatingOAuth2TokenValidator<>(
        new JwtTypeValidator("at+jwt"),
        new JwtIssuerValidator(issuer),
        new JwtAudienceValidator("pin"),
        new JwtTimestampValidator(Duration.ofSeconds(5))));
    return decoder;
  }

  /** Without dPoP, Spring refuses every token that is bound to a key. */
  @Bean
  SecurityFilterChain security(HttpSecurity http) {
    return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
        .oauth2ResourceServer(server -> server.jwt(Customizer.withDefaults()).dPoP(Customizer.withDefaults()))
        .build();
  }

  @GetMapping("/")
  String greet(Principal user) {
    return "Hello, " + user.getName();
  }
}
