# The x-go keys tell the service's own generator which Go type or check a field has. api/README.md explains them.
openapi: 3.0.3
info:
  title: PIN Identity
  version: "1"
  description: |
    Sign-in and sessions. JSON keys are matched in any letter case, and lengths count characters.
    For an optional field, null, an empty string and absence mean the same unless it says otherwise.
    Public routes ignore unknown fields unless their schema says otherwise; admin routes refuse unknown fields and parameters.
    HEAD works wherever GET does, and a body may start with a byte order mark.
    A "recent sign-in" is a token whose auth_time is within 15 minutes and, under strong sign-in, whose acr is aal2.
    It counts only for requests from the network that gave the proof.
    A route that needs one answers a device on probation with 403 IDENTITY_ON_PROBATION, unless it fills a gap that nextAction names.
    An app's token needs the scope account for /api/investors/me, a step-up and allDevices. Without it they answer 403 FORBIDDEN,
    with insufficient_scope in WWW-Authenticate.
    A sign-in with a DPoP header (RFC 9449) binds its tokens to that key. A bound access token goes in `Authorization: DPoP`,
    with a new proof for each request. 401 IDENTITY_DPOP_NONCE_REQUIRED asks for the request again, with DPoP-Nonce in its proof.
    Later releases may add fields to any answer.
servers:
  - url: /
tags:
  - name: Sign-in
  - name: Account
  - name: Admin
  - name: Ledger
  - name: Defence
  - name: Staff
  - name: Machines
  - name: OpenID Connect
  - name: Shared Signals

paths:
  /api/investors/auth/request-sign-in:
    post:
      operationId: requestSignIn
      x-go-input: signInInput
      tags: [Sign-in]
      summary: Send an SMS code
      description: |
        Registers an unknown number, unless it is a line that takes no SMS. A number gets one code a minute, 5 an hour and 10 a day.
        The SMS is in the language of Accept-Language, or else the default one. A 400 may be IDENTITY_PHONE_UNREACHABLE or IDENTITY_USER_LOCKED_OUT.
      parameters:
        - $ref: "#/components/parameters/DPoP"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [phoneNumber]
              properties:
                phoneNumber: {$ref: "#/components/schemas/PhoneNumber"}
                deviceToken: {$ref: "#/components/schemas/DeviceToken"}
      responses:
        "200":
          description: The same for new, known, blocked and former numbers.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CodeTicket"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/OtherOrigin"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/auth/confirm-sign-in:
    post:
      operationId: confirmSignIn
      x-go-input: signInInput
      tags: [Sign-in]
      summary: Sign in by SMS code, PIN or password
      parameters: &signInParameters
        - $ref: "#/components/parameters/Platform"
        - $ref: "#/components/parameters/DeviceId"
        - $ref: "#/components/parameters/AnonymousId"
        - $ref: "#/components/parameters/DPoP"
        - $ref: "#/components/parameters/RefreshCookie"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give exactly one of pinCode, password, or signInConfirmationRequestId with confirmationCode.
              required: [phoneNumber]
              properties:
                phoneNumber: {$ref: "#/components/schemas/PhoneNumber"}
                deviceToken: {$ref: "#/components/schemas/DeviceToken"}
                pinCode: {type: string, nullable: true, description: "At most 16 digits, of any script. Separators and invisible characters are ignored.", x-go: secret.Text}
                password: {type: string, nullable: true, maxLength: 1024, x-go: secret.Text}
                signInConfirmationRequestId: {type: string, nullable: true, format: uuid, x-go: string}
                confirmationCode: {type: string, nullable: true, description: "Read as pinCode is. The code of an earlier request counts too, while that is valid.", x-go: secret.Text}
                firstName: {type: string, nullable: true, maxLength: 128, description: Used only if the user has no name., x-go-read: Line}
                referrerUrl: {type: string, nullable: true, maxLength: 64, description: Used only if the user has no name., x-go-read: Line}
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/OtherOrigin"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/auth/verify-sign-in-password:
    post:
      operationId: verifySignInPassword
      x-go-input: signInInput
      tags: [Sign-in]
      summary: Sign in by password, or start the second factor
      parameters: *signInParameters
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [phoneNumber, password]
              properties:
                phoneNumber: {$ref: "#/components/schemas/PhoneNumber"}
                password: {type: string, minLength: 1, maxLength: 1024, x-go: secret.Text}
                deviceToken: {$ref: "#/components/schemas/DeviceToken"}
      responses:
        "200":
          description: The tokens or, with two-factor on, a code's ticket for confirm-sign-in.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Tokens"
                  - $ref: "#/components/schemas/SecondFactor"
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/OtherOrigin"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/auth/confirm-second-factor:
    post:
      operationId: confirmSecondFactor
      x-go-input: signInInput
      tags: [Sign-in]
      summary: Finish a strong sign-in
      description: IDENTITY_CONFIRMATION_EXPIRED means that the first factor must be given again.
      parameters: *signInParameters
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give exactly one of totpCode and recoveryCode.
              required: [secondFactorToken]
              properties:
                secondFactorToken: {type: string, x-go: secret.Text}
                totpCode: {type: string, nullable: true, x-go: secret.Text}
                recoveryCode: {type: string, nullable: true, maxLength: 64, description: In any letter case and with any separators., x-go: secret.Text}
                deviceToken: {$ref: "#/components/schemas/DeviceToken"}
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/auth/passkey/options:
    post:
      operationId: getPasskeyRequestOptions
      tags: [Sign-in]
      summary: Get a challenge for navigator.credentials.get
      description: It lasts 5 minutes, and serves a step-up too. While passkeys are off the answer is 404.
      responses:
        "200":
          description: The options.
          content:
            application/json:
              schema:
                type: object
                required: [publicKey]
                properties:
                  publicKey: {$ref: "#/components/schemas/WebAuthnJSON"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/auth/passkey:
    post:
      operationId: signInByPasskey
      x-go-input: signInInput
      tags: [Sign-in]
      summary: Sign in by passkey
      parameters: *signInParameters
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [credential]
              properties:
                credential: {$ref: "#/components/schemas/WebAuthnJSON"}
                deviceToken: {$ref: "#/components/schemas/DeviceToken"}
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/v1/auth/step-up:
    post:
      operationId: stepUp
      x-go-input: signInInput
      tags: [Sign-in]
      summary: Prove who you are again, for a token with a new auth_time
      description: |
        A passkey or a second factor gives aal2. The other proofs give aal1, and are refused under strong sign-in.
        It is also how a device ends its probation early.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give exactly one proof.
              additionalProperties: false
              properties:
                credential: {$ref: "#/components/schemas/WebAuthnJSON"}
                totpCode: {type: string, nullable: true, x-go: secret.Text}
                recoveryCode: {type: string, nullable: true, maxLength: 64, description: In any letter case and with any separators., x-go: secret.Text}
                pinCode: {type: string, nullable: true, x-go: secret.Text}
                password: {type: string, nullable: true, maxLength: 1024, x-go: secret.Text}
                signInConfirmationRequestId: {type: string, nullable: true, format: uuid, x-go: string}
                confirmationCode: {type: string, nullable: true, x-go: secret.Text}
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/v1/auth/refresh:
    post:
      operationId: refresh
      tags: [Sign-in]
      summary: Rotate the session
      description: |
        Takes the refresh token from the body, or else from the pin:refresh cookie, and answers the same way.
        A retry gets the same successor within the grace period, or under the same Idempotency-Key for as long as
        that successor is current. Any other reuse ends the device's session.
        A bound token works only with its key, and then however old it is. Without the key it is refused, and the session stays.
      parameters:
        - $ref: "#/components/parameters/DPoP"
        - $ref: "#/components/parameters/RetryKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                refreshToken: {type: string, nullable: true, x-go: secret.Text}
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/OtherOrigin"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/v1/auth/sign-out:
    post:
      operationId: signOut
      tags: [Sign-in]
      summary: End this device's session, or every device's
      description: |
        It also ends the session of the cookie and of refreshToken, if they are the same user's.
        Without a valid access token it answers 401, but still ends those two sessions and clears the cookie.
        If the token's own session has ended, allDevices reaches only the sessions that began before that. An app's then gets 401.
        A bound token needs its key only for allDevices.
      parameters:
        - $ref: "#/components/parameters/RefreshCookie"
        - $ref: "#/components/parameters/RetryKey"
      security: [{user: []}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                allDevices: {type: boolean, nullable: true, x-go-read: OptionalBool}
                refreshToken: {type: string, nullable: true, x-go: secret.Text}
      responses:
        "204": {description: "Signed out, now or before. The cookie is cleared."}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/OtherOrigin"}
        "413": {$ref: "#/components/responses/Problem"}
        "500": {$ref: "#/components/responses/Problem"}

  /api/investors/me:
    get:
      operationId: getProfile
      tags: [Account]
      summary: Read one's own profile
      description: A device on probation sees the email masked.
      security: [{user: []}]
      responses:
        "200": {$ref: "#/components/responses/Profile"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateProfile
      tags: [Account]
      summary: Change the name or the email
      description: Changing the email needs a recent sign-in. A device on probation can only fill in what is missing.
      security: [{user: []}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                firstName: {type: string, nullable: true, maxLength: 128, x-go-read: "-"}
                email: {type: string, nullable: true, maxLength: 254, x-go-read: "-"}
                phoneNumber: {type: string, nullable: true, description: "It is not changed here, so any number but the user's own is refused."}
      responses:
        "200": {$ref: "#/components/responses/Profile"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: closeAccount
      tags: [Account]
      summary: Close one's own account
      description: Needs a recent sign-in.
      security: [{user: []}]
      responses:
        "204": {description: "Closed, and every device is signed out."}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/phone/request:
    post:
      operationId: requestPhoneChange
      tags: [Account]
      summary: Send a code to a new number
      description: Needs a recent sign-in.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PhoneForm"}
      responses:
        "200":
          description: The same whether or not the number is taken.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CodeTicket"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/phone/confirm:
    post:
      operationId: confirmPhoneChange
      tags: [Account]
      summary: Move the account to that number
      description: Needs a recent sign-in. It tells the old number, and signs out the other devices. After a 5XX, repeat it.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [signInConfirmationRequestId, confirmationCode]
              properties:
                signInConfirmationRequestId: {type: string, format: uuid, x-go: string}
                confirmationCode: {type: string, x-go: secret.Text}
      responses:
        "200": {$ref: "#/components/responses/Profile"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/email:
    delete:
      operationId: removeEmail
      tags: [Account]
      summary: Remove the email
      description: Needs a recent sign-in.
      security: [{user: []}]
      responses:
        "204": {description: "Removed, now or before."}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/email/confirmation:
    post:
      operationId: askToConfirmEmail
      tags: [Account]
      summary: Mail a link that confirms the email
      description: Needs a recent sign-in. Setting an address sends one too. Answers 404 while the service sends no mail.
      security: [{user: []}]
      responses:
        "204": {description: "The mail is queued, or the address is confirmed already."}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/pin-code:
    put:
      operationId: setPinCode
      tags: [Account]
      summary: Set the PIN
      description: Needs a recent sign-in. Replacing a PIN signs out the other devices.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [pinCode]
              properties:
                pinCode:
                  x-go-read: NewPinCode
                  x-go: secret.Text
                  type: string
                  description: 4 to 16 digits, read as at sign-in. One that is easy to guess, such as 1122, 2580 or 1990, is refused.
      responses: &sensitiveChange
        "204": {description: Set.}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/password:
    put:
      operationId: setPassword
      tags: [Account]
      summary: Set the password
      description: Needs a recent sign-in. Replacing a password signs out the other devices.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                password: {type: string, minLength: 8, maxLength: 128, description: "Normalised to NFC, and never trimmed. One that is easy to guess is refused.", x-go: secret.Text, x-go-read: NewPassword}
      responses: *sensitiveChange

  /api/investors/me/two-factor:
    put:
      operationId: setTwoFactor
      tags: [Account]
      summary: Turn two-factor sign-in on or off
      description: Needs a recent sign-in.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [enabled]
              properties:
                enabled: {type: boolean}
      responses: *sensitiveChange

  /api/investors/me/totp:
    post:
      operationId: offerTotp
      tags: [Account]
      summary: Get a secret for an authenticator app
      description: Needs a recent sign-in. It counts for nothing until it is confirmed.
      security: [{user: []}]
      responses:
        "200":
          description: The secret.
          content:
            application/json:
              schema:
                x-go: TOTPOffer
                type: object
                required: [secret, uri]
                properties:
                  secret: {type: string, description: In base32.}
                  uri: {type: string, description: "An otpauth URI, to show as a QR code."}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/totp/confirm:
    post:
      operationId: confirmTotp
      tags: [Account]
      summary: Confirm the app by one of its codes, and turn strong sign-in on
      description: Needs a recent sign-in. It removes each passkey that neither the token's proof used nor keepPasskeys names.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code]
              additionalProperties: false
              properties:
                code: {type: string, x-go: secret.Text}
                keepPasskeys: {$ref: "#/components/schemas/PasskeyIds"}
      responses:
        "200":
          description: Strong sign-in is on, and the other devices are signed out.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RecoveryCodes"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/strong-sign-in:
    put:
      operationId: setStrongSignIn
      tags: [Account]
      summary: Turn strong sign-in on or off
      description: |
        Needs a recent sign-in. Turning it on always gives new recovery codes, and removes each passkey or app that the token's
        proof did not use and the body does not name. If that would leave none, the answer is 403 IDENTITY_REAUTHENTICATION_REQUIRED.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [enabled]
              properties:
                enabled: {type: boolean}
                keepPasskeys: {$ref: "#/components/schemas/PasskeyIds"}
                keepTotp: {type: boolean, nullable: true}
              additionalProperties: false
      responses:
        "200":
          description: Strong sign-in is on, and the other devices are signed out.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RecoveryCodes"}
        "204": {description: "It is off, and the app and the recovery codes are removed."}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/passkeys/options:
    post:
      operationId: getPasskeyCreationOptions
      tags: [Account]
      summary: Get the options for navigator.credentials.create
      description: Needs a recent sign-in. An account may have 20 passkeys.
      security: [{user: []}]
      responses:
        "200":
          description: The options.
          content:
            application/json:
              schema:
                type: object
                required: [publicKey]
                properties:
                  publicKey: {$ref: "#/components/schemas/WebAuthnJSON"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/passkeys:
    post:
      operationId: addPasskey
      x-go-input: passkeyInput
      tags: [Account]
      summary: Add a passkey
      description: Needs a recent sign-in.
      security: [{user: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [credential]
              properties:
                credential: {$ref: "#/components/schemas/WebAuthnJSON"}
                name: {type: string, nullable: true, maxLength: 128, x-go-read: Line}
      responses:
        "201":
          description: Added.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Passkey"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listPasskeys
      tags: [Account]
      summary: List one's passkeys
      security: [{user: []}]
      responses:
        "200":
          description: The oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Passkey"}}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/passkeys/{passkeyId}:
    patch:
      operationId: renamePasskey
      x-go-input: passkeyInput
      tags: [Account]
      summary: Rename a passkey
      description: Needs a recent sign-in.
      security: [{user: []}]
      parameters:
        - {name: passkeyId, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string, minLength: 1, maxLength: 128, x-go-read: Line}
      responses:
        "200":
          description: The passkey.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Passkey"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removePasskey
      x-go-input: passkeyInput
      tags: [Account]
      summary: Remove a passkey, and sign out the other devices
      description: Needs a recent sign-in.
      security: [{user: []}]
      parameters:
        - {name: passkeyId, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: Removed.}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/sessions:
    get:
      operationId: listDevices
      tags: [Account]
      summary: List one's signed-in devices
      security: [{user: []}]
      responses:
        "200":
          description: The active sessions, the oldest sign-in first.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: &activeSessions
                    type: array
                    items:
                      x-go: ActiveSession
                      type: object
                      required: [id, familyId, signedInAt, createdAt, expiresAt, device, current]
                      properties:
                        id: {type: string, format: uuid, x-go: id.Session}
                        familyId: {type: string, format: uuid}
                        signedInAt: {type: string, format: date-time}
                        createdAt: {type: string, format: date-time, description: The last refresh.}
                        expiresAt: {type: string, format: date-time}
                        device: {$ref: "#/components/schemas/Device"}
                        current: {type: boolean}
                        probation: {$ref: "#/components/schemas/Probation"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/export:
    get:
      operationId: exportAccount
      tags: [Account]
      summary: Download one's own data
      description: Needs a recent sign-in, and counts against the write limit. Holds no secret, and none of the staff's notes.
      security: [{user: []}]
      responses:
        "200":
          description: The account as it is, and its history.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Export"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/sessions/{sessionId}:
    delete:
      operationId: endDevice
      x-go-input: deviceInput
      tags: [Account]
      summary: Sign out one of one's devices
      description: Any session of the device names it, even one that has been rotated since.
      security: [{user: []}]
      parameters:
        - {name: sessionId, in: path, required: true, schema: {type: string, format: uuid, x-go-read: GUID}}
      responses:
        "204": {description: "Ended, now or before."}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/OtherOrigin"}
        "404": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/sessions/{sessionId}/trust:
    post:
      operationId: trustDevice
      x-go-input: deviceInput
      tags: [Account]
      summary: End another device's probation
      description: Needs a trusted device with a recent sign-in. The session is an active one, or one in newDevices.
      security: [{user: []}]
      parameters:
        - {name: sessionId, in: path, required: true, schema: {type: string, format: uuid, x-go-read: GUID}}
      responses:
        "204": {description: "Trusted, now or before."}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/sessions/{sessionId}/disown:
    post:
      operationId: disownDevice
      x-go-input: deviceInput
      tags: [Account]
      summary: Say that a device is not one's own
      description: Any session that the device has ever had names it. The whole device is signed out and forgotten, and so are those that it has let in.
      security: [{user: []}]
      parameters:
        - {name: sessionId, in: path, required: true, schema: {type: string, format: uuid, x-go-read: GUID}}
      responses:
        "200":
          description: What was done.
          content:
            application/json:
              schema:
                x-go: Disowned
                type: object
                required: [revokedSessionIds, forgotten, withdrawn, exposed, added]
                properties:
                  revokedSessionIds: {type: array, items: {type: string, format: uuid}}
                  forgotten:
                    type: boolean
                    description: False if the caller is on probation and the device is trusted. That one is then only signed out.
                  withdrawn: {type: array, items: {$ref: "#/components/schemas/Setting"}, description: What it had filled in.}
                  exposed: {type: array, items: {$ref: "#/components/schemas/Setting"}, description: The PIN or password that it knows.}
                  added: {type: array, items: {$ref: "#/components/schemas/Setting"}, description: What it has added and is still there.}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/approvals:
    get:
      operationId: listApprovals
      tags: [Account]
      summary: List the approvals that wait for one's answer
      description: A device on probation gets 403. An app is not shown its own requests, nor those that a browser has brought.
      security: [{user: []}]
      responses:
        "200":
          description: The oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Approval"}}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/investors/me/approvals/{id}:
    post:
      operationId: giveApproval
      tags: [Account]
      summary: Give an approval
      description: Needs a trusted device. A wrong proof counts as in a step-up. A right one is for this approval alone.
      security: [{user: []}]
      parameters:
        - $ref: "#/components/parameters/ApprovalId"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give exactly one proof, of the approval's methods.
              additionalProperties: false
              properties:
                credential: {$ref: "#/components/schemas/WebAuthnJSON"}
                totpCode: {type: string, nullable: true, x-go: secret.Text}
                pinCode: {type: string, nullable: true, x-go: secret.Text}
                password: {type: string, nullable: true, maxLength: 1024, x-go: secret.Text}
      responses:
        "204": {description: "Given by this device, now or before."}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: declineApproval
      tags: [Account]
      summary: Decline an approval
      description: Needs a trusted device. It also takes back an approval that is given and not spent. For a spent one it answers 409, and still heeds unasked.
      security: [{user: []}]
      parameters:
        - $ref: "#/components/parameters/ApprovalId"
        - {name: unasked, in: query, description: "I did not ask for this. It stops that client's requests to this user for an hour, and raises a finding.", schema: {type: string, enum: ["true", "false"]}}
      responses:
        "204": {description: It cannot be spent.}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users/{userId}/sessions/revoke:
    post:
      operationId: revokeSessions
      x-go-input: wire.Change
      tags: [Admin]
      summary: Revoke one of a user's sessions, or all of them
      security: [{machine: [admin]}]
      parameters: &changeParameters
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                sessionId: {type: string, nullable: true, format: uuid, description: Null or absent means all. An empty string is refused., x-go: "*id.Session", x-go-read: GUID}
                reason: {$ref: "#/components/schemas/Comment"}
                followRotation: {type: boolean, nullable: true, x-go-read: OptionalBool, description: Makes a Rotated id revoke its device's active session.}
      responses: &changeResponses
        "200":
          description: Done, now or before.
          headers:
            Idempotent-Replayed:
              description: Present on a stored answer.
              schema: {type: boolean}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AdminResult"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        "409": {$ref: "#/components/responses/Problem"}
        "413": {$ref: "#/components/responses/Problem"}
        "422": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users/{userId}/sessions:
    get:
      operationId: listUserSessions
      tags: [Admin]
      summary: List a user's sessions, the newest sign-in first
      security: [{machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - {name: status, in: query, schema: {$ref: "#/components/schemas/SessionStatus"}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Session"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        "400": {$ref: "#/components/responses/Problem"}
        "401": {$ref: "#/components/responses/Problem"}
        "403": {$ref: "#/components/responses/Problem"}
        "404": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users:
    post:
      operationId: inviteUser
      x-go-input: wire.Change
      tags: [Admin]
      summary: Register a number as Invited
      description: Sends no SMS. A number that has an account, or had one within 30 days, gets 409 IDENTITY_PHONE_TAKEN.
      security: [{machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody: &numberBody
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [phoneNumber]
              additionalProperties: false
              properties:
                phoneNumber: {$ref: "#/components/schemas/PhoneNumber"}
                reason: {$ref: "#/components/schemas/Comment"}
      responses: *changeResponses
    get:
      operationId: listUsers
      x-go-input: userListInput
      tags: [Admin]
      summary: List users, the oldest first
      description: >-
        From and to apply to registeredAt. Erased users are left out. A number that only asked for a code is Invited.
        Numbers and emails are masked without the scope users:export.
      security: [{machine: ["ledger:read"]}]
      parameters: &userListParameters
        - $ref: "#/components/parameters/AdminUserId"
        - {name: status, in: query, schema: {$ref: "#/components/schemas/UserStatus"}}
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page of users.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/User"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users/import:
    post:
      operationId: importUsers
      tags: [Admin]
      summary: Open accounts that come from elsewhere
      description: Never overwrites an account, so it may be repeated, and takes no Idempotency-Key. Sends no SMS.
      security: [{machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [source]
              additionalProperties: false
              properties:
                source: {type: string, enum: [keycloak, supabase, jsonl], x-go: events.Source}
                publish: {type: boolean, nullable: true, description: Tell the users topic of each user.}
                dryRun: {type: boolean, nullable: true, description: Only say what would happen.}
                users: {type: array, nullable: true, description: As many as fit in 64 KiB., items: {$ref: "#/components/schemas/PortableUser"}}
      responses:
        "200":
          description: What became of each user, in their order.
          content:
            application/json:
              schema:
                type: object
                required: [items, defaultCountry]
                properties:
                  defaultCountry: {type: string, example: RU, description: The country of a number without a country code.}
                  items:
                    type: array
                    items:
                      type: object
                      required: [outcome]
                      properties:
                        outcome: {type: string, enum: [imported, already-imported, invalid, id-taken, phone-taken]}
                        detail: {type: string}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users/export:
    get:
      operationId: exportUsers
      x-go-input: userListInput
      tags: [Admin]
      summary: Export users, without their hashes and secrets
      security: [{machine: ["users:export"]}]
      parameters: *userListParameters
      responses: &exportResponses
        "200":
          description: A page, which may be short or empty before the last. Numbers that only asked for a code are left out.
          content:
            application/json:
              schema:
                type: object
                required: [items, damaged, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/PortableUser"}}
                  damaged: {type: array, description: Accounts that were left out as damaged., items: {type: string, format: uuid}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users/export/secrets:
    get:
      operationId: exportUsersWithSecrets
      x-go-input: userListInput
      tags: [Admin]
      summary: Export users with all that signs them in
      security: [{machine: ["users:secrets"]}]
      parameters: *userListParameters
      responses: *exportResponses

  /api/admin/v1/users/search:
    post:
      operationId: searchUsers
      tags: [Admin]
      summary: Find users by a present or former number
      security: [{machine: ["ledger:read"]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PhoneForm"}
      responses:
        "200":
          description: The account that has the number, if any, and then those that had it, the latest first.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/User"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
                  formerUnknown: {type: boolean, description: "There, and true, if those that had it could not be looked up just now."}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users/{userId}:
    get:
      operationId: readUser
      tags: [Admin]
      summary: Read a user
      security: [{machine: ["ledger:read"]}]
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
      responses:
        "200":
          description: The user. An erased one has no personal fields.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/User"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteUser
      x-go-input: wire.Change
      tags: [Admin]
      summary: Close an account, or erase the person and free the number
      description: Erasing a user who is under a legal hold gets 409 IDENTITY_LEGAL_HOLD. An empty mode is refused.
      security: [{machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - {name: mode, in: query, schema: {type: string, enum: [archive, erase], default: archive, x-go: "*string"}}
      requestBody: &reasonBody
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                reason: {$ref: "#/components/schemas/Comment"}
      responses: *changeResponses

  /api/admin/v1/users/{userId}/block:
    post:
      operationId: blockUser
      x-go-input: wire.Change
      tags: [Admin]
      summary: Block a user and revoke every session
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody: *reasonBody
      responses: *changeResponses

  /api/admin/v1/users/{userId}/unblock:
    post:
      operationId: unblockUser
      x-go-input: wire.Change
      tags: [Admin]
      summary: Restore the status from before a block
      description: Does not reopen a closed account. While an undo is unfinished, the answer is 409 IDENTITY_UNDO_INCOMPLETE.
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody: *reasonBody
      responses: *changeResponses

  /api/admin/v1/users/{userId}/reopen:
    post:
      operationId: reopenUser
      x-go-input: wire.Change
      tags: [Admin]
      summary: Open a closed account again
      description: A block stays. An erased user gets 404, and one whose undo is unfinished 409 IDENTITY_UNDO_INCOMPLETE.
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody: *reasonBody
      responses: *changeResponses

  /api/admin/v1/users/{userId}/probation/end:
    post:
      operationId: endProbation
      x-go-input: wire.Change
      tags: [Admin]
      summary: Trust a device that is on probation
      description: Any session of the device names it. If the device is signed out, the answer is 404 IDENTITY_SESSION_NOT_FOUND.
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sessionId]
              additionalProperties: false
              properties:
                sessionId: {type: string, format: uuid, x-go: "*id.Session"}
                reason: {$ref: "#/components/schemas/Comment"}
      responses: *changeResponses

  /api/admin/v1/users/{userId}/caller/verify:
    post:
      operationId: verifyCaller
      x-go-input: wire.Change
      tags: [Admin]
      summary: Ask the owner's trusted devices whether she is the caller
      description: Then read the caller, for the number to read out and for her answer.
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody: *reasonBody
      responses:
        <<: *changeResponses
        "429": {$ref: "#/components/responses/TryLater"}

  /api/admin/v1/users/{userId}/caller:
    get:
      operationId: readCaller
      tags: [Admin]
      summary: See how one's latest try to verify a caller stands
      security: [{machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - {name: while, in: query, description: The status during which to wait. The default is Waiting., schema: {type: string, enum: [Waiting, Verified], x-go: wire.CallerStatus}}
        - {name: wait, in: query, description: Seconds to wait for another status., schema: {type: integer, minimum: 0, maximum: 60, default: 0, x-go: time.Duration}}
      responses:
        "200":
          description: Only this admin's own try counts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CallerCheck"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users/{userId}/unlock:
    post:
      operationId: unlockUser
      x-go-input: wire.Change
      tags: [Admin]
      summary: Clear the lockouts, the counts of failures and the allowances of codes
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody: *reasonBody
      responses: *changeResponses

  /api/admin/v1/users/{userId}/phone:
    post:
      operationId: changePhone
      x-go-input: wire.Change
      tags: [Admin]
      summary: Move a user to another number, and revoke every session
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody: *numberBody
      responses: *changeResponses

  /api/admin/v1/users/{userId}/claims:
    put:
      operationId: setClaims
      x-go-input: wire.Change
      tags: [Admin]
      summary: Replace the operator's own claims, which tokens carry as ext
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [claims]
              additionalProperties: false
              properties:
                claims: {$ref: "#/components/schemas/Claims", x-go-read: Claims}
                reason: {$ref: "#/components/schemas/Comment"}
      responses: *changeResponses

  /api/admin/v1/users/{userId}/security/reset:
    post:
      operationId: resetSecurity
      x-go-input: wire.Change
      tags: [Admin]
      summary: Clear every factor, known device, lockout and pending code, and revoke every session
      security: [{machine: [admin]}]
      parameters: *changeParameters
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                reason: {$ref: "#/components/schemas/Comment"}
                undoSince:
                  x-go: "*time.Time"
                  type: string
                  format: date-time
                  nullable: true
                  description: |
                    Goes back to the number, name, email, two-factor, passkeys and app from just before this time, and reopens an
                    account that a session has closed since. What admins did stays. An empty string is refused.
                    An undo that cannot finish still revokes every session. It bars the account, and answers 409
                    IDENTITY_UNDO_INCOMPLETE. The same Idempotency-Key tries it again.
      responses: *changeResponses

  /api/admin/v1/users/{userId}/hold:
    post:
      operationId: holdUser
      x-go-input: wire.Change
      tags: [Admin]
      summary: Place a legal hold, under which the user cannot be erased
      security: [{machine: ["ledger:hold"]}]
      parameters: *changeParameters
      requestBody: *reasonBody
      responses: *changeResponses

  /api/admin/v1/users/{userId}/hold/release:
    post:
      operationId: releaseHold
      x-go-input: wire.Change
      tags: [Admin]
      summary: Release the legal hold
      security: [{machine: ["ledger:hold"]}]
      parameters: *changeParameters
      requestBody: *reasonBody
      responses: *changeResponses

  /api/admin/v1/ledger/revocations:
    get:
      operationId: listRevocations
      x-go-input: filterInput
      tags: [Ledger]
      summary: List revocations
      security: &ledgerReader [{machine: ["ledger:read"]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/ByUser"
        - $ref: "#/components/parameters/BySession"
        - $ref: "#/components/parameters/ByReason"
        - $ref: "#/components/parameters/ByActor"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Order"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
        - {name: wait, in: query, description: Seconds to wait for any revocation after the cursor., schema: {type: integer, minimum: 0, maximum: 60, x-go: time.Duration}}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Revocation"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
                  followCursor: {type: string, description: "On the last page in log order, the cursor to wait with."}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/revocations/counts:
    get:
      operationId: countRevocations
      x-go-input: filterInput
      tags: [Ledger]
      summary: Count revocations by time and reason
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/ByUser"
        - $ref: "#/components/parameters/BySession"
        - $ref: "#/components/parameters/ByReason"
        - $ref: "#/components/parameters/ByActor"
        - $ref: "#/components/parameters/StepsFrom"
        - $ref: "#/components/parameters/StepsTo"
        - $ref: "#/components/parameters/Step"
      responses:
        "200":
          description: The steps that have any.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      x-go: RevocationCount
                      type: object
                      required: [from, revokedReason, count]
                      properties:
                        from: {type: string, format: date-time}
                        revokedReason: {$ref: "#/components/schemas/RevokedReason", x-go: events.Reason}
                        count: {type: integer}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/admin-actions:
    get:
      operationId: listAdminActions
      x-go-input: filterInput
      tags: [Ledger]
      summary: List every admin change and access
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/ByUser"
        - $ref: "#/components/parameters/ByActor"
        - {name: kind, in: query, schema: {type: string, enum: [change, read, refusal], x-go: projections.ActionKind}}
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Order"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/AdminAction"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/search:
    post:
      operationId: searchLedger
      x-go-input: wire.Search
      tags: [Ledger]
      summary: List the accounts that an address, a device or an email has touched
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give exactly one of ipAddress, deviceId and email.
              additionalProperties: false
              properties:
                ipAddress: {type: string, example: 203.0.113.0/24, description: "An address, or its /24, /64 or /48."}
                deviceId: {type: string, maxLength: 128}
                email: {type: string, maxLength: 254, description: In any letter case. It finds the accounts that set it within the period., x-go-read: Line}
                from: {type: string, format: date-time, description: Included.}
                to: {type: string, format: date-time, description: Excluded.}
                limit: {type: integer, minimum: 1, maximum: 1000, default: 100}
                cursor: {type: string}
      responses:
        "200":
          description: A page, in the order of the user ids.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Match"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/denials:
    get:
      operationId: listDenials
      x-go-input: denialInput
      tags: [Defence]
      summary: List the deny list's entries that are in force
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - {name: ipAddress, in: query, description: Only those that overlap this address or network., schema: {type: string}}
        - {name: deviceId, in: query, description: Only those of this device., schema: {type: string, maxLength: 128, x-go-read: "-"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page, the oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Denial"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addDenial
      x-go-input: denialInput
      tags: [Defence]
      summary: Stop a source from signing in, asking for a code, stepping up and refreshing
      description: |
        Every replica follows within 5 seconds. No session is revoked, and signing out still works.
        A member of staff whose denials would reach too far gets 403 IDENTITY_APPROVAL_REQUIRED, and makes a request instead.
      security: [{machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give exactly one of ipAddress and deviceId.
              additionalProperties: false
              required: [seconds, reason]
              properties:
                ipAddress: {type: string, example: 203.0.113.0/24}
                deviceId: {type: string, maxLength: 128, x-go-read: "-"}
                seconds: {type: integer, minimum: 60, maximum: 31622400, x-go: time.Duration}
                reason: {type: string, minLength: 1, maxLength: 512}
      responses: &denialResponses
        "200":
          description: The entry.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Denial"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/denials/preview:
    post:
      operationId: previewDenial
      x-go-input: denialInput
      tags: [Defence]
      summary: Count whom a denial would touch
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Source"}
      responses:
        "200":
          description: The source as an entry would spell it, and its counts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reach"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/denials/{denialId}:
    delete:
      operationId: removeDenial
      x-go-input: denialInput
      tags: [Defence]
      summary: Remove an entry
      security: [{machine: [admin]}]
      parameters:
        - {name: denialId, in: path, required: true, schema: {type: string, format: uuid}}
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                reason: {$ref: "#/components/schemas/Comment"}
      responses: *denialResponses

  /api/admin/v1/findings:
    get:
      operationId: listFindings
      x-go-input: filterInput
      tags: [Defence]
      summary: List findings, by the time at which they were raised
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - {name: status, in: query, schema: {$ref: "#/components/schemas/FindingStatus"}}
        - {name: rule, in: query, schema: {$ref: "#/components/schemas/FindingRule"}}
        - $ref: "#/components/parameters/ByUser"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Order"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Finding"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/findings/{findingId}:
    get:
      operationId: readFinding
      tags: [Defence]
      summary: One finding
      security: [{machine: ["ledger:read"]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - {name: findingId, in: path, required: true, schema: {type: string, format: uuid}}
      responses:
        "200":
          description: The finding.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Finding"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/findings/{findingId}/accounts:
    get:
      operationId: listFindingAccounts
      tags: [Defence]
      summary: List a finding's accounts, with all that its source has done to each
      security: *ledgerReader
      parameters:
        - &findingId {name: findingId, in: path, required: true, schema: {type: string, format: uuid}}
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page, in the order of the user ids.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Match"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/findings/{findingId}/close:
    post:
      operationId: closeFinding
      tags: [Defence]
      summary: Close a finding with a note
      description: One that is closed already keeps its first note. What the source does afterwards counts towards a new finding.
      security: [{machine: [admin]}]
      parameters:
        - *findingId
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [note]
              properties:
                note: {type: string, minLength: 1, maxLength: 512}
      responses:
        "200":
          description: The finding.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Finding"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/ids:
    get:
      operationId: findIds
      tags: [Ledger]
      summary: Say which users, sessions or admins an id, or its beginning, belongs to
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - {name: prefix, in: query, required: true, description: The first 8 to 32 hexadecimal digits. Hyphens are ignored., schema: {type: string}}
      responses:
        "200":
          description: The first few of each kind.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items:
                    type: array
                    items:
                      x-go: NamedID
                      type: object
                      required: [kind, id, userId]
                      properties:
                        kind: {type: string, enum: [user, session, admin]}
                        id: {type: string, format: uuid, description: "For a session, its familyId.", x-go: uuid.UUID}
                        userId: {type: string, format: uuid, nullable: true, description: A session's user.}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/rankings:
    get:
      operationId: listRankings
      x-go-input: filterInput
      tags: [Ledger]
      summary: Rank addresses, networks or devices by how many accounts they touched
      description: Without from, it covers 24 hours. Routine refreshes do not count.
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - {name: by, in: query, schema: {type: string, enum: [ipAddress, network, deviceId], default: ipAddress}}
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The first few.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Rank"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/failed-sign-ins:
    get:
      operationId: listFailedSignIns
      x-go-input: filterInput
      tags: [Ledger]
      summary: List failed sign-ins
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/ByUser"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Order"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/FailedSignIn"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/failed-sign-ins/counts:
    get:
      operationId: countFailedSignIns
      x-go-input: filterInput
      tags: [Ledger]
      summary: Count failed sign-ins by time and refusal
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/ByUser"
        - $ref: "#/components/parameters/StepsFrom"
        - $ref: "#/components/parameters/StepsTo"
        - $ref: "#/components/parameters/Step"
      responses:
        "200":
          description: The steps that have any.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/FailureCount"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/users/{userId}/timeline:
    get:
      operationId: readTimeline
      tags: [Ledger]
      summary: Read a user's history, oldest first
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: A page. Each device's routine refreshes are folded into one entry.
          content:
            application/json:
              schema:
                type: object
                required: [items, nextCursor, chainIntact]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/TimelineEntry"}}
                  nextCursor: {$ref: "#/components/schemas/NextCursor"}
                  chainIntact: {type: boolean, description: Whether the hash chain holds up to the end of this page. Archived events from before `from` may be left unread.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/users/{userId}/state:
    get:
      operationId: readState
      tags: [Ledger]
      summary: Replay an account to an instant
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - {name: at, in: query, description: By default now., schema: {type: string, format: date-time}}
      responses:
        "200":
          description: The account and the sessions that were active. Before the registration there is no status.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/State"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/verify:
    get:
      operationId: verifyLedger
      x-go-input: fileInput
      tags: [Ledger]
      summary: Check the hash chains and the revocation read model, of one user or of all
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/ByUser"
      responses:
        "200":
          description: 'JSON lines: any number of {"progress": 0.4}, and last {"report": Report}.'
          content: &jsonLines
            application/x-ndjson: {}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/export:
    get:
      operationId: exportLedger
      x-go-input: fileInput
      tags: [Ledger]
      summary: Write a signed case file, of one user or of all
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/ByUser"
        - $ref: "#/components/parameters/DownloadReason"
      responses:
        "200":
          description: JSON lines, the last of which signs the others.
          content: *jsonLines
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/verify-tips:
    post:
      operationId: verifyTips
      tags: [Ledger]
      summary: Check that the log still passes through the tips of an earlier export
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                tips:
                  x-go: "[]events.Tip"
                  type: array
                  items:
                    type: object
                    required: [stream, length, hash]
                    properties:
                      stream: {type: string}
                      length: {type: integer, minimum: 1}
                      hash: {type: string, format: byte}
      responses:
        "200":
          description: The result.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/users/{userId}/export:
    get:
      operationId: exportAccountForOwner
      x-go-input: fileInput
      tags: [Admin]
      summary: Download what the person's own export gives
      security: [{machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/DownloadReason"
      responses:
        "200":
          description: The account and its history without the staff's notes.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Export"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/users/{userId}/case:
    get:
      operationId: readCase
      x-go-input: filterInput
      tags: [Ledger]
      summary: An account's whole story, laid out for the console
      description: The period bounds only the figure.
      security: [{machine: ["ledger:read"]}]
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/From"
        - $ref: "#/components/parameters/To"
      responses:
        "200":
          description: The case.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Case"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/ledger/users/{userId}/report:
    get:
      operationId: writeReport
      x-go-input: fileInput
      tags: [Ledger]
      summary: The case as one page that loads nothing
      security: [{machine: ["ledger:read"]}]
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/AdminUserId"
        - $ref: "#/components/parameters/DownloadReason"
      responses:
        "200": {description: The page., content: {text/html: {}}}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/staff/links:
    post:
      operationId: linkConsole
      x-go-any-query: true
      tags: [Staff]
      summary: A link to the console, with the client's powers
      description: With a provider for staff, the link lets nobody in.
      security: [{machine: ["ledger:read"]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
      responses:
        "200":
          description: Its path on this listener.
          content:
            application/json:
              schema: {type: object, x-go: Link, required: [path, oneTime], properties: {path: {type: string}, oneTime: {type: boolean}}}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/staff/me:
    get:
      operationId: readOwnStaffSession
      x-go-any-query: true
      tags: [Staff]
      summary: The caller's session
      security: [{staff: []}]
      responses:
        "200":
          description: The session.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StaffSession"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/staff/search:
    post:
      operationId: searchStaff
      tags: [Staff]
      summary: Find those who have entered the console, by a part of their name
      security: *ledgerReader
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [name], additionalProperties: false, properties: {name: {type: string, minLength: 1, maxLength: 128, x-go-read: Line}}}
      responses:
        "200":
          description: The first 20.
          content:
            application/json:
              schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/Person"}}, nextCursor: {$ref: "#/components/schemas/NextCursor"}}}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/staff/sessions:
    get:
      operationId: listStaffSessions
      x-go-any-query: true
      tags: [Staff]
      summary: Who is signed in to the console
      security: [{staff: []}, {machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
      responses:
        "200":
          description: The sessions and unused links.
          content:
            application/json:
              schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/StaffSession"}}, nextCursor: {$ref: "#/components/schemas/NextCursor"}}}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/staff/sessions/{sessionId}:
    delete:
      operationId: endStaffSession
      x-go-any-query: true
      tags: [Staff]
      summary: End one's own session, or as a supervisor anyone's
      description: Ending any but one's own also declines the requests that its person waits for.
      security: [{staff: []}, {machine: [admin]}]
      parameters:
        - $ref: "#/components/parameters/AdminUserId"
        - {name: sessionId, in: path, required: true, schema: {type: string, format: uuid, x-go: id.StaffSession}}
      requestBody: *reasonBody
      responses:
        "204": {description: It has ended.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/requests/preview:
    post:
      operationId: previewRequest
      x-go-input: wishInput
      tags: [Staff]
      summary: What a request would do to each account
      security: [{staff: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Wish"}
      responses:
        "200":
          description: The effects.
          content:
            application/json:
              schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/RequestAccount"}}, nextCursor: {$ref: "#/components/schemas/NextCursor"}}}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/requests:
    post:
      operationId: askForChange
      x-go-input: wishInput
      tags: [Staff]
      summary: Ask for a change
      description: |
        Its id is the Idempotency-Key. Revoking and blocking are carried out before the answer. All else waits for a supervisor.
        Asking for an undo ends the accounts' sessions at once.
      security: [{staff: []}]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Wish"}
      responses:
        "200":
          description: The request.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Request"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listRequests
      tags: [Staff]
      summary: One's own requests, or as a supervisor everyone's
      security: [{staff: []}]
      parameters:
        - {name: userId, in: query, description: "Gives instead anyone's requests that are still to change this account, the oldest first.", schema: {type: string, format: uuid}}
      responses:
        "200":
          description: The latest 200. Those that wait come first.
          content:
            application/json:
              schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: "#/components/schemas/Request"}}, nextCursor: {$ref: "#/components/schemas/NextCursor"}}}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/requests/{requestId}:
    get:
      operationId: readRequest
      x-go-any-query: true
      x-go-input: decisionInput
      tags: [Staff]
      summary: A request, with its effects while it waits and its results afterwards
      security: [{staff: []}]
      parameters:
        - {name: requestId, in: path, required: true, schema: {type: string, format: uuid}}
      responses:
        "200":
          description: The request.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Request"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/requests/{requestId}/approve:
    post:
      operationId: approveRequest
      x-go-any-query: true
      x-go-input: decisionInput
      tags: [Staff]
      summary: Approve someone else's request
      description: |
        An account that has changed since the request was read is left out, unless the request holds an undo.
        If that leaves nothing to do, the answer is 409 IDENTITY_ACCOUNT_CHANGED.
      security: [{staff: []}]
      parameters:
        - {name: requestId, in: path, required: true, schema: {type: string, format: uuid}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [seen], additionalProperties: false, properties: {seen: {type: string}}}
      responses:
        "200":
          description: The request.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Request"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/admin/v1/requests/{requestId}/decline:
    post:
      operationId: declineRequest
      x-go-any-query: true
      x-go-input: decisionInput
      tags: [Staff]
      summary: Decline a request, take back one's own, or withdraw an approved download
      security: [{staff: []}]
      parameters:
        - {name: requestId, in: path, required: true, schema: {type: string, format: uuid}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [reason], additionalProperties: false, properties: {reason: {type: string, minLength: 1, maxLength: 512}}}
      responses:
        "200":
          description: The request.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Request"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /.well-known/apple-app-site-association:
    get:
      operationId: getAppleApps
      tags: [Account]
      summary: The iOS apps that may use this domain's passkeys
      responses:
        "404": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        "200":
          description: From IDENTITY_PASSKEY_APPLE_APPS.
          content:
            application/json:
              schema:
                type: object
                properties:
                  webcredentials:
                    type: object
                    properties:
                      apps: {type: array, items: {type: string}}

  /.well-known/assetlinks.json:
    get:
      operationId: getAndroidApps
      tags: [Account]
      summary: The Android apps that may use this domain's passkeys
      responses:
        "404": {$ref: "#/components/responses/Problem"}
        "429": {$ref: "#/components/responses/TryLater"}
        "200":
          description: From IDENTITY_PASSKEY_ANDROID_APPS and the origins.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  properties:
                    relation: {type: array, items: {type: string}}
                    target:
                      type: object
                      properties:
                        namespace: {type: string}
                        package_name: {type: string}
                        sha256_cert_fingerprints: {type: array, items: {type: string}}

  /.well-known/ledger-key.pem:
    get:
      operationId: getLedgerKey
      tags: [Ledger]
      summary: The public key that checks case files
      responses:
        "429": {$ref: "#/components/responses/TryLater"}
        "200":
          description: ECDSA P-256, in PEM. After a rotation, the earlier keys follow the current one.
          content:
            text/plain:
              schema: {type: string}

  /.well-known/ledger/checkpoint:
    get:
      operationId: getCheckpoint
      tags: [Ledger]
      summary: The latest checkpoint of the log's Merkle tree
      responses:
        "200":
          description: A signed note, in the C2SP checkpoint format.
          content:
            text/plain:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /.well-known/ledger/checkpoint-key:
    get:
      operationId: getCheckpointKey
      tags: [Ledger]
      summary: The key that verifies checkpoints
      responses:
        "200":
          description: A verifier key, in the C2SP signed-note format.
          content:
            text/plain:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /.well-known/ledger/consistency:
    get:
      operationId: getConsistencyProof
      tags: [Ledger]
      summary: Prove that the tree of one size begins with that of another
      parameters:
        - {name: from, in: query, required: true, schema: {type: integer, format: int64, minimum: 1}}
        - {name: to, in: query, required: true, schema: {type: integer, format: int64, minimum: 1}}
      responses:
        "200":
          description: An RFC 6962 consistency proof. It is 404 if `from` is above `to`, or `to` above the size of the tree.
          content:
            application/json:
              schema:
                type: object
                required: [proof]
                properties:
                  proof: {type: array, items: {type: string, format: byte}}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /openapi.yaml:
    get:
      operationId: getContract
      tags: [Machines]
      summary: This document
      responses:
        "429": {$ref: "#/components/responses/TryLater"}
        "200":
          description: OpenAPI 3.0.
          content:
            application/yaml: {}

  /api/internal/v1/sessions/revoked:
    get:
      operationId: followRevokedSessions
      x-go-input: feedInput
      tags: [Machines]
      summary: Follow the sids whose tokens must be refused
      description: Without a cursor it starts with all that still matter.
      security: [{machine: ["sessions:read"]}]
      parameters: &feedParameters
        - $ref: "#/components/parameters/Cursor"
        - {name: wait, in: query, description: Seconds to wait for news., schema: {type: integer, minimum: 0, maximum: 60, default: 0, x-go: time.Duration}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
      responses:
        "200":
          description: A page, perhaps empty.
          content:
            application/json:
              schema:
                type: object
                required: [items, cursor, hasMore]
                properties:
                  items:
                    type: array
                    items:
                      x-go: RevokedSession
                      type: object
                      required: [sessionId, expiresAt]
                      properties:
                        sessionId: {type: string, format: uuid}
                        expiresAt: {type: string, format: date-time, description: When the entry may be forgotten.}
                  cursor: {type: string}
                  hasMore: {type: boolean}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/internal/v1/sessions/events:
    get:
      operationId: followSessionEvents
      x-go-input: feedInput
      tags: [Machines]
      summary: Follow sessions as they start, rotate and are revoked
      description: Without a cursor it starts at the beginning of the log. Expiry has no event; go by expiresAt.
      security: [{machine: ["sessions:follow"]}]
      parameters: *feedParameters
      responses:
        "200":
          description: A page, perhaps empty.
          content:
            application/json:
              schema:
                type: object
                required: [items, cursor, hasMore]
                properties:
                  items:
                    type: array
                    items:
                      x-go: SessionEvent
                      type: object
                      required: [eventId, type, occurredAt, userId, sessionId, familyId]
                      properties:
                        eventId: {type: string, format: uuid}
                        type: {type: string, enum: [started, rotated, revoked], x-go: SessionChange, x-go-names: [SessionStarted, SessionRotated, SessionRevoked]}
                        occurredAt: {type: string, format: date-time}
                        userId: {type: string, format: uuid}
                        sessionId: {type: string, format: uuid}
                        familyId: {type: string, format: uuid}
                        parentSessionId: {type: string, format: uuid}
                        expiresAt: {type: string, format: date-time}
                        signInMethod: {$ref: "#/components/schemas/SignInMethod"}
                        device: {$ref: "#/components/schemas/Device"}
                        revokedReason: {$ref: "#/components/schemas/RevokedReason"}
                  cursor: {type: string}
                  hasMore: {type: boolean}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/internal/v1/audit/events:
    get:
      operationId: followAuditEvents
      x-go-input: feedInput
      tags: [Machines]
      summary: Follow every security event as OCSF, in log order
      description: Without a cursor it starts at the beginning of the log.
      security: *ledgerReader
      parameters: *feedParameters
      responses:
        "200":
          description: A page, perhaps empty.
          content:
            application/json:
              schema:
                type: object
                required: [items, cursor, hasMore]
                properties:
                  items:
                    type: array
                    items: {type: object, additionalProperties: true, description: "OCSF 1.6.0: Authentication, Account Change, API Activity or Detection Finding."}
                  cursor: {type: string}
                  hasMore: {type: boolean}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/internal/v1/forward-auth:
    get:
      operationId: forwardAuth
      tags: [Machines]
      summary: Check a user's token for a reverse proxy
      description: |
        Every method works alike, and so does any path below this one. The DPoP proof of a bound token must name the request that
        X-Forwarded-Method, X-Forwarded-Host and X-Forwarded-Uri describe. Without them, it must name this request's method and Host,
        and the path below this one.
      security: [{user: []}]
      responses:
        "200":
          description: The token is for the gateways, and its device is signed in.
          headers:
            X-User-Id: {required: true, schema: {type: string, format: uuid}}
            X-Session-Id: {required: true, schema: {type: string, format: uuid}}
            X-Client-Id: {required: true, description: "The app, or pin-investor-app for a token of the API's own.", schema: {type: string}}
            X-Scope: {description: Space-separated. It is empty for a token of the API's own., schema: {type: string}}
            X-Probation: {required: true, schema: {type: boolean}}
        "401": {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /api/internal/v1/approvals/{id}/spend:
    post:
      operationId: spendApproval
      tags: [Machines]
      summary: Use an approval up, before doing what it is for
      description: |
        It works once. The client must be the one that asked, or serve one of that client's audiences. Any other gets 404.
        409 is IDENTITY_APPROVAL_SPENT, IDENTITY_APPROVAL_MISMATCH, or IDENTITY_APPROVAL_CLOSED for one that is not given or no longer holds.
      security: [{machine: [approvals]}]
      parameters:
        - $ref: "#/components/parameters/ApprovalId"
        - {name: Idempotency-Key, in: header, description: "For 24 hours, a retry with the same key gets the same answer, and another of her approvals gets 422.", schema: {type: string, maxLength: 255, x-go: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [authorizationDetails]
              additionalProperties: false
              properties:
                authorizationDetails: {allOf: [$ref: "#/components/schemas/AuthorizationDetails"], description: "What you are about to do. It must be what she approved, character for character.", x-go: json.RawMessage, x-go-read: "-"}
                userId: {type: string, format: uuid, description: Whose account you are about to act on. Another user's approval is then refused., x-go: "*id.User"}
      responses:
        "200":
          description: It is spent. Do the act once.
          headers:
            Idempotent-Replayed: {description: It is true in the answer to a retry., schema: {type: boolean}}
          content:
            application/json:
              schema:
                x-go: SpentApproval
                type: object
                required: [id, userId, clientId, authorizationDetails, approvedAt, method, factorAge, deviceTrustAge, spentAt]
                properties:
                  id: {type: string, x-go: id.Approval}
                  userId: {type: string, format: uuid}
                  clientId: {type: string, description: The client that asked., x-go: events.App}
                  authorizationDetails: {$ref: "#/components/schemas/AuthorizationDetails"}
                  <<: &assentProperties
                    approvedAt: {type: string, format: date-time}
                    method: {$ref: "#/components/schemas/SignInMethod"}
                    factorAge: {type: integer, description: "For how many seconds the account had had that passkey, PIN, password or authenticator app.", x-go: int64}
                    deviceTrustAge: {type: integer, description: For how many seconds the device had been trusted., x-go: int64}
                  spentAt: {type: string, format: date-time}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /oauth/introspect:
    post:
      operationId: introspect
      tags: [Machines]
      summary: Ask whether a user's access token is live (RFC 7662)
      description: A token is active only if it is for the gateways, or for an audience that the asking client is registered with. The client may authenticate as at /oauth/token.
      security: [{machine: ["sessions:read"]}, {clientSecret: []}, {}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [token]
              properties:
                token: {type: string}
      responses:
        "200":
          description: With the token's claims if it is active.
          content:
            application/json:
              schema:
                type: object
                required: [active]
                additionalProperties: true
                properties:
                  active: {type: boolean}
                  sub: {type: string}
                  sid: {type: string}
                  exp: {type: integer}
                  auth_time: {type: integer}
                  acr: {type: string, enum: [aal1, aal2]}
                  amr: {type: array, items: {type: string}}
                  probation: {type: boolean}
                  token_type: {type: string, enum: [Bearer, DPoP]}
                  cnf: {type: object, description: "The key that the token is bound to. You must check the request's DPoP proof against it.", properties: {jkt: {type: string}}}
                  ext: {$ref: "#/components/schemas/Claims"}
        4XX: {$ref: "#/components/responses/OAuthError"}
        5XX: {$ref: "#/components/responses/OAuthError"}

  /oauth/token:
    post:
      operationId: issueMachineToken
      tags: [Machines, OpenID Connect]
      summary: Get an app's tokens for a code or a refresh token, or a machine's for its credentials
      description: With an admin listener, client_credentials works only there.
      security: [{clientSecret: []}, {}]
      parameters:
        - $ref: "#/components/parameters/DPoP"
        - {name: Prefer, in: header, description: "With wait=N, a poll for an approval waits N seconds instead, up to 30.", schema: {type: string}}
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [grant_type]
              properties:
                grant_type: {type: string, enum: [authorization_code, refresh_token, client_credentials, "urn:openid:params:grant-type:ciba"]}
                auth_req_id: {type: string, description: From /oauth/bc-authorize. The poll waits up to 8 seconds for the person's answer.}
                code: {type: string}
                code_verifier: {type: string}
                redirect_uri: {type: string}
                refresh_token: {type: string}
                scope:
                  type: string
                  description: |
                    Space-separated. A machine gets by default all that it holds for this service, or else for the others.
                    On a refresh it narrows the access token. A refresh gives an ID token only if this has openid.
                resource: &resources {type: array, items: {type: string}, description: "Narrows an app's access token to some of its audiences (RFC 8707)."}
                audience: {type: string, description: One of the operator's own services. By default all of the machine's.}
                <<: &clientCredentials
                  client_id: {type: string}
                  client_secret: {type: string}
                  client_assertion: {type: string, description: "A JWT that the client has signed with a registered key (private_key_jwt), in place of a secret."}
                  client_assertion_type: {type: string, enum: ["urn:ietf:params:oauth:client-assertion-type:jwt-bearer"]}
      responses:
        "200":
          description: The token.
          content:
            application/json:
              schema:
                type: object
                required: [access_token, token_type, expires_in]
                properties:
                  access_token: {type: string}
                  token_type: {type: string, enum: [Bearer, DPoP]}
                  expires_in: {type: integer}
                  scope: {type: string}
                  refresh_token: {type: string}
                  id_token: {type: string}
                  approval_id: {type: string, description: "For an approval, whose access_token is no session and comes without a refresh token."}
                  authorization_details: {$ref: "#/components/schemas/AuthorizationDetails"}
        4XX: {$ref: "#/components/responses/OAuthError"}
        5XX: {$ref: "#/components/responses/OAuthError"}

  /oauth/par:
    post:
      operationId: pushAuthorizationRequest
      tags: [OpenID Connect]
      summary: Push the parameters of /oauth/authorize, so that the browser cannot change them (RFC 9126)
      description: The form holds those parameters, of at most 16 kB. With a DPoP header, only that key can redeem the code.
      security: [{clientSecret: []}, {}]
      parameters:
        - $ref: "#/components/parameters/DPoP"
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [response_type, redirect_uri]
              properties:
                response_type: {type: string, enum: [code]}
                redirect_uri: {type: string}
                authorization_details: &detailsParameter {type: string, description: AuthorizationDetails as JSON. It asks for an approval.}
                <<: *clientCredentials
      responses:
        "201":
          description: What to send to /oauth/authorize, with client_id. It signs one browser in.
          content:
            application/json:
              schema:
                type: object
                required: [request_uri, expires_in]
                properties:
                  request_uri: {type: string}
                  expires_in: {type: integer}
        4XX: {$ref: "#/components/responses/OAuthError"}
        5XX: {$ref: "#/components/responses/OAuthError"}

  /oauth/bc-authorize:
    post:
      operationId: askForApproval
      tags: [OpenID Connect]
      summary: Ask for an approval on the person's trusted devices (CIBA, in poll mode)
      description: It needs the scope approvals, and signs nobody in. Poll /oauth/token for the answer.
      security: [{clientSecret: []}, {}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [scope, login_hint, authorization_details]
              properties:
                scope: {type: string, description: It must include openid.}
                login_hint: {type: string, description: The user's id.}
                authorization_details: *detailsParameter
                binding_message: {type: string, maxLength: 64, description: It is shown and signed with the details.}
                requested_expiry: {type: integer, minimum: 1, description: "Seconds for her to answer. The default is 300, and more than 600 counts as 600."}
                acr_values: {type: string, description: aal2 alone asks for a passkey or an authenticator's code.}
                resource: *resources
                <<: *clientCredentials
      responses:
        "200":
          description: It waits.
          content:
            application/json:
              schema:
                type: object
                required: [auth_req_id, expires_in, interval, approval_id]
                properties:
                  auth_req_id: {type: string}
                  expires_in: {type: integer}
                  interval: {type: integer}
                  approval_id: {type: string}
        4XX: {$ref: "#/components/responses/OAuthError"}
        5XX: {$ref: "#/components/responses/OAuthError"}

  /oauth/authorize:
    get:
      operationId: authorize
      tags: [OpenID Connect]
      summary: Sign a browser in to an app, by the code flow
      description: The same parameters may be posted as a form.
      parameters:
        - {name: client_id, in: query, required: true, schema: {type: string}}
        - {name: request_uri, in: query, description: From /oauth/par. The parameters below are then ignored., schema: {type: string}}
        - {name: redirect_uri, in: query, description: Required without a request_uri., schema: {type: string}}
        - {name: response_type, in: query, description: Required without a request_uri., schema: {type: string, enum: [code]}}
        - {name: dpop_jkt, in: query, description: The thumbprint of the only key that may redeem the code., schema: {type: string}}
        - {name: scope, in: query, description: "openid, profile, phone, email, account or one of the operator's own. Those that the app may not have are ignored. The default is openid.", schema: {type: string}}
        - {name: resource, in: query, schema: *resources}
        - {name: response_mode, in: query, schema: {type: string, enum: [query, form_post]}}
        - {name: state, in: query, description: "With nonce, at most 2,000 bytes.", schema: {type: string}}
        - {name: nonce, in: query, schema: {type: string}}
        - {name: code_challenge, in: query, description: A public app must send one., schema: {type: string}}
        - {name: code_challenge_method, in: query, schema: {type: string, enum: [S256]}}
        - {name: prompt, in: query, description: "none, login or select_account. There is no consent screen.", schema: {type: string}}
        - {name: max_age, in: query, schema: {type: integer, minimum: 0}}
        - {name: acr_values, in: query, description: aal2 alone asks for a passkey or a second factor., schema: {type: string}}
        - {name: login_hint, in: query, description: A phone number., schema: {type: string}}
        - {name: id_token_hint, in: query, schema: {type: string}}
        - {name: ui_locales, in: query, schema: {type: string}}
      responses: &pageResponses
        "303": {description: "To a hosted page, or back to the app."}
        default: {description: A page., content: {text/html: {}}}

  /oauth/logout:
    get:
      operationId: logOut
      tags: [OpenID Connect]
      summary: Sign a browser out of every app
      description: It asks first, unless the hint is that person's. The same parameters may be posted as a form.
      parameters:
        - {name: id_token_hint, in: query, schema: {type: string}}
        - {name: client_id, in: query, schema: {type: string}}
        - {name: post_logout_redirect_uri, in: query, description: With one that is not registered the browser stays on a page., schema: {type: string}}
        - {name: state, in: query, schema: {type: string}}
        - {name: ui_locales, in: query, schema: {type: string}}
      responses: *pageResponses

  /oauth/userinfo:
    get:
      operationId: getUserinfo
      tags: [OpenID Connect]
      summary: What the token's scopes show of its user
      description: A device on probation gets no email.
      security: [{user: []}]
      responses: &userinfo
        "200":
          description: The claims.
          content:
            application/json:
              schema:
                type: object
                required: [sub]
                properties:
                  sub: {type: string, format: uuid}
                  name: {type: string}
                  given_name: {type: string}
                  phone_number: {type: string}
                  phone_number_verified: {type: boolean}
                  email: {type: string}
                  email_verified: {type: boolean, enum: [false]}
                  ext: {$ref: "#/components/schemas/Claims"}
        4XX: {$ref: "#/components/responses/OAuthError"}
        5XX: {$ref: "#/components/responses/OAuthError"}
    post:
      operationId: postUserinfo
      tags: [OpenID Connect]
      summary: The same as GET
      security: [{user: []}]
      responses: *userinfo

  /oauth/revoke:
    post:
      operationId: revokeToken
      tags: [OpenID Connect]
      summary: End an app's own session, by its access or refresh token (RFC 7009)
      security: [{clientSecret: []}, {}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [token]
              properties:
                token: {type: string}
                <<: *clientCredentials
      responses:
        "200": {description: "The session has ended, or the token was not valid."}
        4XX: {$ref: "#/components/responses/OAuthError"}
        5XX: {$ref: "#/components/responses/OAuthError"}

  /oauth/keys:
    get:
      operationId: getAllKeys
      tags: [OpenID Connect]
      summary: The public keys of access, ID and logout tokens
      responses:
        "429": {$ref: "#/components/responses/TryLater"}
        5XX: {$ref: "#/components/responses/Problem"}
        "200":
          description: A JWK set with RS256 and ES256 keys, which may be cached for a minute.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys: {type: array, items: {type: object, additionalProperties: true}}

  /.well-known/jwks.json:
    get:
      operationId: getKeys
      tags: [Machines]
      summary: The public keys of access tokens
      responses:
        "429": {$ref: "#/components/responses/TryLater"}
        "200":
          description: A JWK set, which may be cached for a minute.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys:
                    type: array
                    items:
                      type: object
                      required: [kid, kty, crv, alg, use, x, "y"]
                      properties:
                        kid: {type: string}
                        kty: {type: string, enum: [EC]}
                        crv: {type: string, enum: [P-256]}
                        alg: {type: string, enum: [ES256]}
                        use: {type: string, enum: [sig]}
                        x: {type: string}
                        "y": {type: string}

  /.well-known/oauth-authorization-server:
    get:
      operationId: getServerMetadata
      tags: [Machines]
      summary: RFC 8414 metadata
      description: If the issuer has a path, this also answers with that path added at the end. With an admin listener it leaves out introspection and the scopes that need that listener, since that is not at the issuer's URL.
      responses: &metadataResponses
        "429": {$ref: "#/components/responses/TryLater"}
        "200":
          description: The metadata.
          content:
            application/json:
              schema:
                type: object
                required: [issuer, jwks_uri]
                additionalProperties: true
                properties:
                  issuer: {type: string}
                  token_endpoint: {type: string}
                  jwks_uri: {type: string}

  /.well-known/openid-configuration:
    get:
      operationId: getOpenIdConfiguration
      tags: [OpenID Connect]
      summary: The same metadata, as OpenID Connect Discovery
      responses: *metadataResponses

  /.well-known/ssf-configuration:
    get:
      operationId: getTransmitterConfiguration
      tags: [Shared Signals]
      summary: The transmitter's metadata, as OpenID SSF 1.0 has it
      responses:
        "429": {$ref: "#/components/responses/TryLater"}
        "200":
          description: The metadata.
          content:
            application/json:
              schema:
                type: object
                required: [spec_version, issuer, jwks_uri, delivery_methods_supported, configuration_endpoint, status_endpoint, verification_endpoint, authorization_schemes]
                additionalProperties: true

  /ssf/stream:
    post:
      operationId: addStream
      tags: [Shared Signals]
      summary: Create a stream
      description: Without a delivery it is polled. A client may have 10, and make 60 changes and verifications a minute.
      security: &receiver [{machine: [ssf.manage]}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: &streamWishes
                events_requested: {type: array, maxItems: 50, items: {type: string, maxLength: 512}, description: "Left out, it means every type."}
                description: {type: string, maxLength: 512}
                delivery: {$ref: "#/components/schemas/Delivery"}
      responses:
        "201": &streamResponse
          description: The stream.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Stream"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: readStreams
      tags: [Shared Signals]
      summary: Read a stream, or without stream_id all of the client's
      security: &reader [{machine: [ssf.read]}]
      parameters: [{name: stream_id, in: query, schema: {type: string}}]
      responses:
        "200":
          description: The stream, or a list.
          content:
            application/json:
              schema:
                oneOf: [{$ref: "#/components/schemas/Stream"}, {type: array, items: {$ref: "#/components/schemas/Stream"}}]
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateStream
      tags: [Shared Signals]
      summary: Change the fields that are given
      security: *receiver
      requestBody: &streamChange
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [stream_id]
              properties:
                <<: *streamWishes
                stream_id: {type: string}
      responses: &streamResponses
        "200": *streamResponse
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    put:
      operationId: replaceStream
      tags: [Shared Signals]
      summary: Change the fields that are given, and clear the others
      security: *receiver
      requestBody: *streamChange
      responses: *streamResponses
    delete:
      operationId: removeStream
      tags: [Shared Signals]
      summary: Delete a stream, and the signals that wait in it
      security: *receiver
      parameters: &streamId [{name: stream_id, in: query, required: true, schema: {type: string}}]
      responses: &signalsDone
        "204": {description: Done.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /ssf/status:
    get:
      operationId: readStreamStatus
      tags: [Shared Signals]
      summary: Read a stream's status
      security: *reader
      parameters: *streamId
      responses: &statusResponses
        "200":
          description: The status.
          content: &streamStatus
            application/json:
              schema:
                type: object
                required: [stream_id, status]
                properties:
                  stream_id: {type: string}
                  status: {type: string, enum: [enabled, paused, disabled]}
                  reason: {type: string, maxLength: 512}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    post:
      operationId: setStreamStatus
      tags: [Shared Signals]
      summary: Enable, pause or disable a stream
      description: A paused stream keeps its signals. Disabling drops them.
      security: *receiver
      requestBody: {required: true, content: *streamStatus}
      responses: *statusResponses

  /ssf/verify:
    post:
      operationId: verifyStream
      tags: [Shared Signals]
      summary: Have a verification event sent over a stream
      security: *receiver
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [stream_id]
              properties:
                stream_id: {type: string}
                state: {type: string, maxLength: 512}
      responses: *signalsDone

  /ssf/poll/{streamId}:
    post:
      operationId: pollStream
      tags: [Shared Signals]
      summary: Acknowledge signals and get the next, as RFC 8936 says
      description: It waits up to 10 seconds for one. An answer holds at most 100, and one for each user.
      security: *reader
      parameters: [{name: streamId, in: path, required: true, schema: {type: string}}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                maxEvents: {type: integer, minimum: 0}
                returnImmediately: {type: boolean}
                ack: {type: array, items: {type: string}}
                setErrs: {type: object, additionalProperties: {type: object, properties: {err: {type: string}, description: {type: string}}}}
      responses:
        "200":
          description: The signals, by their jti.
          content:
            application/json:
              schema:
                type: object
                required: [sets, moreAvailable]
                properties:
                  sets: {type: object, additionalProperties: {type: string}}
                  moreAvailable: {type: boolean}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    user: {type: http, scheme: bearer, bearerFormat: JWT, description: "A user's access token. One that is bound to a key takes the scheme DPoP instead, and a DPoP header."}
    staff: {type: http, scheme: bearer, description: "The token of a session in the console. It also opens those admin routes that its roles allow, and then needs no X-Admin-User-Id."}
    clientSecret: {type: http, scheme: basic, description: A client's id and secret.}
    machine:
      type: oauth2
      flows:
        clientCredentials:
          tokenUrl: /oauth/token
          scopes:
            admin: Everything but ledger:hold, users:secrets, approvals and Shared Signals. Only pin-admin-system may hold it.
            ledger:read: Read users and the ledger, and follow the audit feed.
            ledger:hold: Place and release legal holds.
            users:secrets: Export users with their hashes and secrets.
            users:export: Export users, and list them with whole numbers and emails.
            sessions:read: Follow the feed of revoked sids, and introspect tokens.
            sessions:follow: Follow the feed of session events, which holds addresses.
            approvals: Ask people for approvals, and spend them.
            signals: Both ssf.manage and ssf.read, for which a client with this scope may also ask.
            ssf.manage: Create, change and remove streams of Shared Signals. It includes ssf.read.
            ssf.read: Read and poll streams of Shared Signals.

  parameters:
    DPoP:
      name: DPoP
      in: header
      description: A DPoP proof (RFC 9449), signed with ES256, PS256 or EdDSA. The tokens in the answer are bound to its key.
      schema: {type: string}
    Platform:
      name: X-Client-Platform
      in: header
      description: web, ios or android. Only ios and android get the refresh token in the body.
      schema: {type: string}
    RefreshCookie:
      name: X-Refresh-Cookie
      in: header
      description: With none, the answer sets no cookie, and a sign-in has the refresh token in its body.
      schema: {type: string}
    RetryKey:
      name: Idempotency-Key
      in: header
      description: A random text, new for each refresh token and the same for each retry with it.
      schema: {type: string}
    DeviceId: {name: X-Device-Id, in: header, schema: {type: string, maxLength: 128}}
    AnonymousId: {name: X-Anonymous-Id, in: header, schema: {type: string, maxLength: 128}}
    UserId: {name: userId, in: path, required: true, schema: {type: string, format: uuid}}
    ApprovalId: {name: id, in: path, required: true, schema: {type: string, pattern: "^[0-9a-fA-F]{64}$", x-go: id.Approval, x-go-read: ApprovalID}}
    AdminUserId:
      name: X-Admin-User-Id
      in: header
      required: true
      description: The person who acts. It goes into the audit.
      schema: {type: string, format: uuid}
    DownloadReason:
      name: X-Admin-Reason
      in: header
      description: |
        Why, in up to 512 characters of percent-encoded UTF-8. It goes into the audit. Staff must give one.
        Past their daily number of people they get 403 IDENTITY_APPROVAL_REQUIRED, and make a request for the download.
      schema: {type: string, x-go: string}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: The same key and request get the stored answer for at least 24 hours.
      schema: {type: string, format: uuid, x-go: id.IdempotencyKey}
    ByUser: {name: userId, in: query, schema: {type: string, format: uuid}}
    BySession: {name: sessionId, in: query, description: Any session of the device., schema: {type: string, format: uuid}}
    ByReason: {name: reason, in: query, schema: {$ref: "#/components/schemas/RevokedReason"}}
    ByActor: {name: actorId, in: query, description: The admin or user who acted., schema: {type: string, format: uuid, x-go: id.User}}
    From: {name: from, in: query, description: Included., schema: {type: string, format: date-time}}
    To: {name: to, in: query, description: Excluded., schema: {type: string, format: date-time}}
    StepsFrom: {name: from, in: query, required: true, schema: {type: string, format: date-time}}
    StepsTo: {name: to, in: query, required: true, schema: {type: string, format: date-time}}
    Step: {name: step, in: query, description: "Seconds. At most 1,000 steps may lie between from and to.", schema: {type: integer, minimum: 1, maximum: 31622400, default: 3600, x-go: time.Duration}}
    Order:
      name: order
      in: query
      description: By time, or by place in the log. Only log order is safe to follow.
      schema: {type: string, enum: [oldest, newest, log], default: oldest, x-go: Order, x-go-names: [OldestFirst, NewestFirst, LogOrder]}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    Cursor: {name: cursor, in: query, description: "From the answer before. In a feed or a ledger list, one that a restore has undone gets 410 CURSOR_EXPIRED.", schema: {type: string}}

  responses:
    Tokens:
      description: The session's tokens.
      headers:
        Set-Cookie:
          description: The refresh token as pin:refresh, on a refresh by cookie and on every sign-in that does not decline it.
          schema: {type: string}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Tokens"}
    Profile:
      description: The profile.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Profile"}
    Problem:
      description: A refusal. IDENTITY_USER_LOCKED_OUT and UNAVAILABLE come with Retry-After.
      headers:
        Retry-After: {schema: {type: integer, minimum: 1}}
        DPoP-Nonce: {description: What the next DPoP proof must have as its nonce., schema: {type: string}}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    OtherOrigin:
      description: The page's origin is not listed (FORBIDDEN), or the address or device is on the deny list (IDENTITY_SOURCE_DENIED).
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    TryLater:
      description: A limit was reached.
      headers:
        Retry-After: {required: true, schema: {type: integer, minimum: 1}}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    OAuthError:
      description: A refusal, as RFC 6749 has it.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
              error_description: {type: string}

  schemas:
    Problem:
      x-go: Problem
      type: object
      description: RFC 9457.
      required: [status, code, detail, traceId]
      properties:
        title: {type: string}
        status: {type: integer}
        code:
          x-go: fault.Code
          type: string
          enum:
            - ValidationError
            - IDENTITY_SIGN_IN_FAILED
            - IDENTITY_CONFIRMATION_INVALID
            - IDENTITY_CONFIRMATION_EXPIRED
            - IDENTITY_CONFIRMATION_EXHAUSTED
            - IDENTITY_APPROVAL_REQUIRED
            - IDENTITY_APPROVAL_CLOSED
            - IDENTITY_APPROVAL_SPENT
            - IDENTITY_APPROVAL_MISMATCH
            - IDENTITY_APPROVAL_UNWANTED
            - IDENTITY_ACCOUNT_CHANGED
            - IDENTITY_REQUEST_CLOSED
            - IDENTITY_TWO_FACTOR_REQUIRED
            - IDENTITY_SECOND_FACTOR_REQUIRED
            - IDENTITY_STRONG_FACTOR_NEEDED
            - IDENTITY_PASSKEY_LIMIT
            - IDENTITY_USER_BLOCKED
            - IDENTITY_USER_LOCKED_OUT
            - IDENTITY_REFRESH_INVALID
            - IDENTITY_REAUTHENTICATION_REQUIRED
            - IDENTITY_USER_NOT_FOUND
            - IDENTITY_SESSION_NOT_FOUND
            - IDENTITY_PHONE_TAKEN
            - IDENTITY_PHONE_UNREACHABLE
            - IDENTITY_LEGAL_HOLD
            - IDENTITY_ON_PROBATION
            - IDENTITY_SOURCE_DENIED
            - IDENTITY_DPOP_INVALID
            - IDENTITY_DPOP_NONCE_REQUIRED
            - IDENTITY_UNDO_INCOMPLETE
            - CONCURRENCY_CONFLICT
            - IDEMPOTENCY_KEY_REUSED
            - CURSOR_EXPIRED
            - UNAUTHORIZED
            - FORBIDDEN
            - NOT_FOUND
            - METHOD_NOT_ALLOWED
            - PAYLOAD_TOO_LARGE
            - RATE_LIMITED
            - UNAVAILABLE
            - INTERNAL
        detail: {type: string, description: "In the language of Accept-Language, or else the default one."}
        traceId: {type: string, pattern: "^[0-9a-f]{32}$"}
        secondFactorToken: {type: string, description: "With IDENTITY_SECOND_FACTOR_REQUIRED at a sign-in. It lasts 5 minutes, and signs in once."}
        probation: {$ref: "#/components/schemas/Probation"}
        remaining: {type: array, items: {$ref: "#/components/schemas/Setting"}, description: "With IDENTITY_UNDO_INCOMPLETE, what may still be as the intruder left it."}
        undone: {type: array, items: {$ref: "#/components/schemas/Setting"}, description: What that undo did change.}
        errors:
          type: object
          description: For ValidationError, the messages by field.
          additionalProperties: {type: array, items: {type: string}}
    Probation:
      x-go: "*Probation"
      type: object
      description: There only while the device is on probation.
      required: [until, proofs]
      properties:
        until: {type: string, format: date-time, nullable: true, description: "When time ends it, if it stays signed in and no trusted device is used. Null if time does not."}
        proofs:
          type: array
          description: The step-ups that count. A passkey or the app ends it. Otherwise it takes Sms, if listed, and one of PinCode and Password, if listed.
          items: {$ref: "#/components/schemas/SignInMethod"}
    Setting:
      x-go: events.Setting
      type: string
      enum: [firstName, email, phoneNumber, pinCode, password, twoFactor, passkeys, totp, recoveryCodes, strongSignIn, closure]
    PasskeyIds: {type: array, nullable: true, items: {type: string}, description: "The ids of passkeys to keep, as the list of passkeys gives them."}
    PhoneNumber:
      x-go: phone.Number
      type: string
      minLength: 1
      maxLength: 32
      description: As people type it. Without a country code it is of the service's default country, which is Russia unless set.
      example: "+79123456789"
    PhoneForm:
      type: object
      required: [phoneNumber]
      properties:
        phoneNumber: {$ref: "#/components/schemas/PhoneNumber"}
    CodeTicket:
      x-go: Ticket
      type: object
      required: [signInConfirmationRequestId, expiresAt, resendAt]
      properties: &ticketProperties
        signInConfirmationRequestId: {type: string, format: uuid, x-go: id.CodeRequest}
        expiresAt: {type: string, format: date-time}
        resendAt: {type: string, format: date-time}
    SecondFactor:
      x-go: SecondFactor
      type: object
      required: [twoFactorRequired, signInConfirmationRequestId, expiresAt, resendAt]
      properties:
        <<: *ticketProperties
        twoFactorRequired: {type: boolean, enum: [true]}
    SignInMethod: {type: string, enum: [Sms, Password, PinCode, Passkey, Totp, RecoveryCode], description: The last two never sign in alone., x-go: events.Method}
    DeviceToken: {type: string, nullable: true, description: From this device's last sign-in to this account. An unknown one is ignored., x-go: secret.Text}
    WebAuthnJSON: {type: object, additionalProperties: true, description: "As WebAuthn's toJSON gives it, or its parse…FromJSON takes it.", x-go: json.RawMessage}
    RecoveryCodes:
      x-go: RecoveryCodes
      type: object
      required: [recoveryCodes, removedPasskeys, removedTotp]
      properties:
        recoveryCodes: {type: array, items: {type: string}, description: "Each works once, and they are never shown again."}
        removedPasskeys: {type: array, items: {$ref: "#/components/schemas/Passkey"}}
        removedTotp: {type: boolean}
    Passkey:
      x-go: Passkey
      type: object
      required: [id, name, synced, createdAt, lastUsedAt]
      properties:
        id: {type: string, description: "The credential's id, in base64url."}
        name: {type: string, nullable: true}
        synced: {type: boolean}
        createdAt: {type: string, format: date-time}
        lastUsedAt: {type: string, format: date-time, nullable: true}
        addedByIntruder: {type: boolean, description: "There, and true, in the list, if a disowned device has added it."}
    Tokens:
      x-go: Tokens
      type: object
      required: [accessToken]
      properties:
        accessToken:
          x-go: AccessToken
          type: object
          required: [token, type, notBefore, expirationDate]
          properties:
            token: {type: string}
            type: {type: string, description: "JwtToken, or DPoP if it is bound to a key. Treat an unknown value as JwtToken."}
            notBefore: {type: string, format: date-time}
            expirationDate: {type: string, format: date-time}
        nextAction: {$ref: "#/components/schemas/NextAction"}
        refreshToken: {type: string}
        deviceToken: {type: string, description: "At a sign-in, wherever refreshToken is. A browser gets the cookie pin_device instead."}
    NextAction:
      x-go: user.NextAction
      type: string
      description: A hint for the app. It blocks nothing.
      enum: [FillName, FillPinCode, FillEmail, FillPassword]
    UserStatus: {type: string, enum: [Invited, Active, Blocked, Archived], description: Archived means closed., x-go: events.Status}
    Profile:
      x-go: Profile
      type: object
      required: [id, phoneNumber, firstName, email, status, phoneNumberConfirmedAt, lastSignInAt, twoFactorEnabled, hasPinCode, hasPassword]
      properties: &profileProperties
        id: {type: string, format: uuid, x-go: id.User}
        phoneNumber: {type: string, nullable: true}
        firstName: {type: string, nullable: true}
        email: {type: string, nullable: true}
        emailConfirmed: {type: boolean, description: There only if it is true.}
        status: {$ref: "#/components/schemas/UserStatus"}
        phoneNumberConfirmedAt: {type: string, format: date-time, nullable: true}
        lastSignInAt: {type: string, format: date-time, nullable: true}
        twoFactorEnabled: {type: boolean}
        hasPinCode: {type: boolean}
        hasPassword: {type: boolean}
        strongSignInEnabled: {type: boolean, description: This and the next two are there only if they are true.}
        hasTotp: {type: boolean}
        hasPasskey: {type: boolean}
        nextAction: {$ref: "#/components/schemas/NextAction"}
        probation: {$ref: "#/components/schemas/Probation"}
        claims: {$ref: "#/components/schemas/Claims"}
        exposed: {type: array, items: {$ref: "#/components/schemas/Setting"}, description: The PIN or password that a disowned device knows.}
        addedByIntruder: {type: array, items: {$ref: "#/components/schemas/Setting"}, description: What a disowned device has added.}
        newDevices:
          type: array
          description: The devices on probation. Only a trusted device gets it, from GET /me, and only if there are some.
          items:
            x-go: NewDevice
            type: object
            required: [id, familyId, signedInAt, signedIn, device, probation]
            properties:
              id: {type: string, format: uuid, description: The session by which to trust or disown it., x-go: id.Session}
              familyId: {type: string, format: uuid}
              signedInAt: {type: string, format: date-time}
              signedIn: {type: boolean, description: One that has signed out is listed for 30 days.}
              filled: {type: array, items: {$ref: "#/components/schemas/Setting"}, description: What becomes the account's if it is trusted.}
              device: {$ref: "#/components/schemas/Device"}
              probation: {$ref: "#/components/schemas/Probation"}
    Claims:
      x-go: json.RawMessage
      type: object
      additionalProperties: true
      description: The operator's own, of at most 2,048 bytes without spaces. An empty object is none.
    User:
      x-go: User
      type: object
      description: For an account whose record is damaged, a search gives no status, and only the id and number mean anything.
      required: [id, phoneNumber, firstName, email, registeredAt, lockoutUntil, erased]
      properties:
        <<: *profileProperties
        registeredAt: {type: string, format: date-time}
        lockoutUntil: {type: string, format: date-time, nullable: true}
        erased: {type: boolean}
        held: {type: boolean, description: "There, and true, under a legal hold."}
        blocked: {type: boolean, description: "There, and true, if it is blocked. A closed account may be too, and then reopens as blocked."}
        damaged: {type: boolean, description: "There, and true, if the account has lost events. Its sessions can only be ended, until a security reset."}
        former:
          x-go: "*Former"
          type: object
          description: There if a search found the account by a number that it has left.
          required: [phoneNumber, leftAt]
          properties:
            phoneNumber: {type: string}
            leftAt: {type: string, format: date-time}
    PortableUser:
      x-go: json.RawMessage
      type: object
      description: One line of the jsonl format, which docs/migrating.md describes.
      required: [id, phone]
      additionalProperties: false
      properties:
        id: {type: string, format: uuid}
        phone: {type: string}
        phoneConfirmedAt: {type: string, format: date-time}
        firstName: {type: string}
        lastName: {type: string, description: "Read, and dropped."}
        referrerUrl: {type: string}
        email: {type: string}
        emailConfirmed: {type: boolean}
        status: {$ref: "#/components/schemas/UserStatus"}
        createdAt: {type: string, format: date-time}
        lastSignInAt: {type: string, format: date-time}
        legalHold: {type: boolean}
        twoFactor: {type: boolean}
        strongSignIn: {type: boolean}
        pinHash: {type: string}
        passwordHash: {type: string}
        totp:
          type: object
          additionalProperties: false
          properties: {secret: {type: string}, algorithm: {type: string}, digits: {type: integer}, period: {type: integer}}
        recoveryCodes: {type: array, items: {type: string, format: uuid}}
        claims: {$ref: "#/components/schemas/Claims"}
        passkeys:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              id: {type: string}
              publicKey: {type: string}
              synced: {type: boolean}
              name: {type: string}
              counter: {type: integer}
              addedAt: {type: string, format: date-time}
    Comment: {type: string, nullable: true, maxLength: 512, description: Free text for the audit.}
    NextCursor: {type: string, nullable: true, description: Null on the last page.}
    AdminResult:
      x-go: Changed
      type: object
      required: [userId, status, revokedSessionsCount, revokedSessionIds]
      properties:
        userId: {type: string, format: uuid}
        status: {$ref: "#/components/schemas/UserStatus"}
        revokedSessionsCount: {type: integer}
        revokedSessionIds: {type: array, items: {type: string, format: uuid}}
        activeSuccessorId:
          x-go: id.Session
          type: string
          format: uuid
          description: The named session was Rotated, so nothing was revoked, and its device is still signed in as this one.
        undone:
          type: array
          minItems: 0
          description: After a reset, all that it took away or put back. A PIN, password or recovery code is cleared, never restored.
          items: {$ref: "#/components/schemas/Setting"}
    SessionStatus: {type: string, enum: [Active, Rotated, Revoked, Expired], x-go: SessionStatus}
    RevokedReason:
      x-go: events.Reason
      type: string
      nullable: true
      enum: [UserLogout, UserRevokedAll, AdminBlock, TokenReuse, CredentialsChanged, SecurityReset, UserDeleted, SessionLimit, Disowned, RulesTightened, null]
    Caller:
      type: object
      x-go: events.Device
      properties: &callerProperties
        id: {type: string, description: The device id.}
        ipAddress: {type: string}
        userAgent: {type: string}
    Device:
      x-go: Device
      type: object
      properties:
        platform: {type: string, enum: [web, ios, android, unknown], x-go: events.Platform}
        clientId: {type: string, description: "The app, or pin-account for a browser on the hosted pages. Absent for the API's own sign-in.", x-go: events.App}
        bound: {type: boolean, description: There only if the session's tokens are bound to a key.}
        <<: *callerProperties
        location: {$ref: "#/components/schemas/Location"}
    Location:
      x-go: geo.Location
      type: object
      description: Where the address is, as far as the files of IDENTITY_GEOIP_FILES know today.
      properties:
        country: {type: string, example: NG}
        city: {type: string, example: Lagos}
        operator: {type: string}
    Source:
      x-go: Source
      type: object
      description: Exactly one of the two, in a request.
      additionalProperties: false
      properties: &sourceProperties
        ipAddress: {type: string, example: 203.0.113.0/24, description: "An address, or a network up to /8, or /48 in IPv6. An IPv6 address stands for its /64."}
        deviceId: {type: string, maxLength: 128, x-go-read: "-"}
    Denial:
      x-go: Denial
      type: object
      required: [id, addedAt, until, adminUserId, reason]
      properties:
        <<: *sourceProperties
        id: {type: string, format: uuid, x-go: id.Denial}
        addedAt: {type: string, format: date-time}
        until: {type: string, format: date-time}
        adminUserId: {type: string, format: uuid}
        reason: {type: string}
        removed: {type: boolean}
        approved: {type: boolean, description: It took two people.}
    Reach:
      x-go: Reach
      type: object
      required: [accounts, activeSessions]
      properties:
        <<: *sourceProperties
        accounts: {type: integer, description: Those that it has ever touched.}
        activeSessions: {type: integer, description: Those that were last used from it.}
        needsApproval: {type: boolean, description: The member of staff who asks for this preview cannot deny it alone.}
    FindingRule: {type: string, enum: [Guessing, NewDevices, ChangeOnProbation, ReusedTokens, CopiedTokens, DisownedDevice, CodeRequests, UnaskedApproval, StaffReading, StaffBlocking], x-go: events.Rule}
    FindingStatus: {type: string, enum: [Open, Closed], x-go: FindingStatus}
    Finding:
      x-go: Finding
      type: object
      description: Once all its accounts are erased, it has no source and no times of being seen.
      required: [id, rule, summary, status, by, source, accounts, userIds, unknownNumbers, firstSeenAt, lastSeenAt, raisedAt, closedAt, closedByUserId, note]
      properties:
        id: {type: string, format: uuid, x-go: id.Finding}
        rule: {$ref: "#/components/schemas/FindingRule"}
        summary: {type: string, description: For people.}
        status: {$ref: "#/components/schemas/FindingStatus"}
        by: {type: string, enum: [network, device, staff, client], description: "A network is a /24, a /64 or a /48. The source is its one address, if no other took part and `unknownNumbers` is not set.", x-go: events.SourceKind}
        source: {$ref: "#/components/schemas/Source"}
        clientId: {type: string, description: The client that a finding by client concerns. It has no source.}
        staff: {allOf: [$ref: "#/components/schemas/Person"], description: Whom a finding by staff concerns. It has no source and names no accounts., x-go: "*events.Person"}
        location: {$ref: "#/components/schemas/Location"}
        accounts: {type: integer}
        userIds: {type: array, items: {type: string, format: uuid}, description: The first 100.}
        unknownNumbers: {type: boolean, description: The source has also guessed at numbers that have no account.}
        firstSeenAt: {type: string, format: date-time, nullable: true}
        lastSeenAt: {type: string, format: date-time, nullable: true, description: When the source first met the latest account.}
        raisedAt: {type: string, format: date-time}
        closedAt: {type: string, format: date-time, nullable: true}
        closedByUserId: {type: string, format: uuid, nullable: true}
        note: {type: string, nullable: true, description: It is erased with the finding's first account.}
    Session:
      x-go: ListedSession
      type: object
      required: [id, familyId, parentSessionId, status, createdAt, expiresAt, revokedAt, revokedReason, revokedByUserId, device]
      properties:
        id: {type: string, format: uuid, x-go: id.Session}
        familyId: {type: string, format: uuid, description: The id of the device's first session.}
        parentSessionId: {type: string, format: uuid, nullable: true}
        status: {$ref: "#/components/schemas/SessionStatus"}
        createdAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time}
        revokedAt: {type: string, format: date-time, nullable: true}
        revokedReason: {$ref: "#/components/schemas/RevokedReason"}
        revokedByUserId: {type: string, format: uuid, nullable: true}
        device: {$ref: "#/components/schemas/Device"}
        probation: {$ref: "#/components/schemas/Probation"}
    Revocation:
      x-go: Revocation
      type: object
      required: [eventId, occurredAt, userId, sessionId, familyId, revokedReason, revokedByUserId, clientId, comment, traceId]
      properties:
        eventId: {type: string, format: uuid}
        occurredAt: {type: string, format: date-time}
        userId: {type: string, format: uuid}
        sessionId: {type: string, format: uuid}
        familyId: {type: string, format: uuid}
        revokedReason: {$ref: "#/components/schemas/RevokedReason", x-go: events.Reason}
        revokedByUserId: {type: string, format: uuid, nullable: true, description: Null when a rule of the service revoked it.}
        clientId: {type: string, nullable: true}
        actor: {$ref: "#/components/schemas/Actor"}
        origin: {$ref: "#/components/schemas/Origin"}
        comment: {$ref: "#/components/schemas/Comment"}
        traceId: {type: string, nullable: true}
    AdminAction:
      x-go: AdminAction
      type: object
      required: [eventId, occurredAt, adminUserId, clientId, operation, userId, sessionId, refusal, revokedSessionsCount, comment, traceId]
      properties:
        eventId: {type: string, format: uuid}
        occurredAt: {type: string, format: date-time}
        adminUserId: {type: string, format: uuid, description: All zeros if no person was named.}
        actor: {$ref: "#/components/schemas/Actor"}
        actorKind: {type: string, description: "admin, machine (a feed's reader) or operator (a command on the database).", x-go: events.ActorKind}
        origin: {$ref: "#/components/schemas/Device", x-go: events.Device}
        parameters: {type: object, additionalProperties: {type: string}, description: The filters and options., x-go: events.Parameters}
        sought: {type: string, description: "The address, device id or email of a search or a denial."}
        clientId: {type: string}
        operation: {type: string, example: revoke-sessions, x-go: events.Operation}
        userId: {type: string, format: uuid, nullable: true}
        sessionId: {type: string, format: uuid, nullable: true}
        refusal: {type: string, nullable: true, description: "The error code, if it was refused.", x-go: fault.Code}
        revokedSessionsCount: {type: integer}
        comment: {$ref: "#/components/schemas/Comment"}
        traceId: {type: string, nullable: true}
    Activity:
      type: object
      x-go: Activity
      required: [signIns, failures, changes]
      properties: &activityProperties
        signIns: {type: integer}
        failures: {type: integer}
        changes: {type: integer, description: "Of the name, number, email, status or a factor."}
    Match:
      x-go: Match
      type: object
      required: [userId, firstSeenAt, lastSeenAt, signIns, failures, changes, activeSessions, undoSince]
      properties:
        <<: *activityProperties
        userId: {type: string, format: uuid}
        firstSeenAt: {type: string, format: date-time}
        lastSeenAt: {type: string, format: date-time}
        activeSessions: {type: integer, description: "The devices that it used, and that are signed in now."}
        undoSince: {type: string, format: date-time, nullable: true, description: "When the first session of whoever used it began. Null if they had none."}
    Rank:
      x-go: Rank
      type: object
      required: [value, accounts, signIns, failures, changes]
      properties:
        <<: *activityProperties
        value: {type: string}
        accounts: {type: integer}
    FailedSignIn:
      x-go: Failure
      type: object
      required: [eventId, occurredAt, userId, refusal, count, device]
      properties:
        eventId: {type: string, format: uuid}
        occurredAt: {type: string, format: date-time}
        userId: {type: string, format: uuid, nullable: true, description: Null for a number that has no account.}
        signInMethod: {$ref: "#/components/schemas/SignInMethod"}
        refusal: {type: string, description: An error code., x-go: fault.Code}
        count: {type: integer, description: How many alike attempts it stands for.}
        device: {$ref: "#/components/schemas/Device", x-go: events.Device}
    FailureCount:
      x-go: FailureCount
      type: object
      required: [from, refusal, count]
      properties:
        from: {type: string, format: date-time}
        refusal: {type: string, x-go: fault.Code}
        count: {type: integer}
    TimelineEntry:
      x-go: Entry
      type: object
      required: [eventId, revision, occurredAt, type, summary, actor, origin]
      properties: # Case files are compared byte by byte, so keep the order here, in Origin and in Device.
        eventId: {type: string, format: uuid}
        revision: {type: integer, x-go: uint64}
        occurredAt: {type: string, format: date-time}
        type: {type: string, example: SessionRevokedEvent}
        summary: {type: string, description: For people. Its wording may change.}
        actor: {$ref: "#/components/schemas/Actor"}
        traceId: {type: string}
        origin: {$ref: "#/components/schemas/Origin"}
        problem: {type: string, description: "Why this event cannot be trusted. One that cannot even be read has the time of the one before."}
        sessionId: {type: string, format: uuid}
        familyId: {type: string, format: uuid}
        expiresAt: {type: string, format: date-time}
        device: {$ref: "#/components/schemas/Device"}
        signInMethod: {$ref: "#/components/schemas/SignInMethod"}
        revokedReason: {$ref: "#/components/schemas/RevokedReason"}
        operation: {type: string, x-go: events.Operation}
        userId: {type: string, format: uuid, description: Whom an admin looked at.}
        comment: {type: string, description: Support is not given the reason for a legal hold.}
        refusal: {type: string, description: The error code that a sign-in got., x-go: fault.Code}
        attempts: {type: integer, description: How many got it.}
        newDevice: {type: boolean, description: "A sign-in on an unknown device, or a session that turns up on another."}
        codeSentTo: {type: string, description: The number that received the SMS code of a sign-in or a step-up.}
        status: {allOf: [$ref: "#/components/schemas/UserStatus"], description: The one that was set.}
        undoSince: {type: string, format: date-time, description: It makes a reset an undo., x-go: string}
        count: {type: integer, description: How many routine refreshes the entry stands for.}
        until: {type: string, format: date-time, description: "The last of those refreshes, or the end of a lockout or of an approval's time."}
        approvalId: {type: string, description: The comment then says what the approval is for., x-go: id.Approval}
        mark: {type: string, enum: [failure, lockout, changed, admin, moved], description: "Only in a case, as the next two are.", x-go: "-"}
        elsewhere: {type: boolean, description: An access token was used from another address than its session's., x-go: "-"}
        left: {type: number, description: How many percent along the figure it lies., x-go: "-"}
    Report:
      type: object
      required: [intact, events, streams, findings]
      properties:
        intact: {type: boolean}
        events: {type: integer}
        streams: {type: integer}
        checkpoint:
          type: object
          description: The checkpoint that the events were compared with.
          required: [origin, size, uncovered]
          properties:
            origin: {type: string, description: Empty if there was none.}
            size: {type: integer}
            uncovered: {type: integer, description: How many of the events it does not reach yet.}
            note: {type: string, description: The checkpoint itself.}
        unproved:
          type: array
          description: What the verdict does not vouch for, though nothing was found wrong with it. Show it beside `intact`.
          items: {type: string}
        findings:
          type: array
          description: The 20 earliest in the log.
          items:
            type: object
            required: [stream, problem]
            properties:
              stream: {type: string}
              revision: {type: integer}
              eventId: {type: string, format: uuid}
              problem: {type: string}
    State:
      x-go: State
      type: object
      required: [userId, at, hasPinCode, hasPassword, twoFactorEnabled, sessions, chainIntact]
      properties:
        userId: {type: string, format: uuid}
        at: {type: string, format: date-time}
        status: {$ref: "#/components/schemas/UserStatus"}
        firstName: {type: string}
        hasPinCode: {type: boolean}
        hasPassword: {type: boolean}
        twoFactorEnabled: {type: boolean}
        strongSignInEnabled: {type: boolean}
        hasTotp: {type: boolean}
        hasPasskey: {type: boolean}
        held: {type: boolean}
        lockoutUntil: {type: string, format: date-time}
        summary: {type: string, description: For people. Its wording may change.}
        chainIntact: {type: boolean, description: Whether the hash chain holds up to `at`. Archived events may be left unread.}
        sessions:
          type: array
          items:
            x-go: Session
            type: object
            required: [id, familyId, status, signedInAt, createdAt, expiresAt, device]
            properties:
              id: {type: string, format: uuid, x-go: id.Session}
              familyId: {type: string, format: uuid}
              status: {$ref: "#/components/schemas/SessionStatus"}
              signedInAt: {type: string, format: date-time}
              createdAt: {type: string, format: date-time}
              expiresAt: {type: string, format: date-time}
              device: {$ref: "#/components/schemas/Device"}
              onProbation: {type: boolean}
    Export:
      x-go: Export
      type: object
      required: [exportedAt, profile, registeredAt, referrerUrl, sessions, passkeys, history]
      properties:
        exportedAt: {type: string, format: date-time}
        profile: {$ref: "#/components/schemas/Profile"}
        registeredAt: {type: string, format: date-time}
        referrerUrl: {type: string, nullable: true}
        sessions: *activeSessions
        passkeys: {type: array, items: {$ref: "#/components/schemas/Passkey"}}
        history:
          type: array
          items:
            x-go: OwnEntry
            type: object
            required: [occurredAt, type, summary]
            properties:
              occurredAt: {type: string, format: date-time}
              type: {type: string}
              summary: {type: string}
              comment: {type: string}
              byStaff: {type: boolean}
              origin: {$ref: "#/components/schemas/Device", x-go: events.Device}
    Origin:
      x-go: Origin
      type: object
      description: The request that caused the event.
      required: [recorded]
      properties:
        recorded: {type: boolean, description: False for an event that was stored without one.}
        <<: *callerProperties
        location: {$ref: "#/components/schemas/Location"}
        sessionId: {type: string, format: uuid, description: The session whose token it showed.}
    Actor:
      x-go: events.Actor
      type: object
      required: [kind]
      properties:
        kind: {type: string, example: admin, description: "anonymous, user, admin, machine or operator."}
        id: {type: string, format: uuid}
        clientId: {type: string}
        verified: {type: boolean, description: "There, and true, for an admin who signed in with the company's provider. Any other is only asserted by the client."}
        name: {type: string}
        approvedBy: {$ref: "#/components/schemas/Person"}
    Case:
      type: object
      required: [userId, at, person, history, verdict, limits, figure]
      properties:
        userId: {type: string, format: uuid}
        at: {type: string, format: date-time}
        person: {nullable: true, allOf: [$ref: "#/components/schemas/User"], description: Null if the record is too damaged to say.}
        history: &entries {type: array, items: {$ref: "#/components/schemas/TimelineEntry"}}
        verdict: {$ref: "#/components/schemas/Report"}
        limits: {type: array, items: {type: string}, description: What the verdict does not show.}
        figure:
          type: object
          required: [from, to, legend, account, devices]
          properties:
            from: {type: string, format: date-time}
            to: {type: string, format: date-time}
            legend: {type: array, items: {type: object, required: [mark, label], properties: {mark: {type: string}, label: {type: string}}}}
            account: *entries
            devices:
              type: array
              items:
                type: object
                required: [first, end, outcome, left, width, unfinished, marks]
                properties:
                  first: {$ref: "#/components/schemas/TimelineEntry"}
                  end: {type: string, format: date-time}
                  outcome: {type: string, description: "Active, Expired or the reason of its revocation."}
                  left: {type: number}
                  width: {type: number}
                  unfinished: {type: boolean}
                  marks: *entries
    Person:
      x-go: events.Person
      type: object
      required: [id, verified]
      properties:
        id: {type: string, format: uuid}
        name: {type: string}
        verified: {type: boolean}
    StaffSession:
      type: object
      required: [id, person, powers, clientId, startedAt, expiresAt]
      properties:
        id: {type: string, format: uuid}
        person: {$ref: "#/components/schemas/Person"}
        fullName: {type: string}
        roles: {type: array, items: {type: string, enum: [support, investigator, counsel, supervisor]}}
        powers: {type: array, items: {type: string, enum: [look, help, search, contain, hold, audit, supervise]}}
        clientId: {type: string}
        startedAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time}
        expiresIn: {type: integer, description: The seconds that are left of one's own.}
    Delivery:
      type: object
      required: [method]
      properties:
        method: {type: string, enum: ["urn:ietf:rfc:8935", "urn:ietf:rfc:8936"]}
        endpoint_url: {type: string, maxLength: 4096, description: "For push, on one of the client's push hosts. For poll, the service sets it."}
        authorization_header: {type: string, maxLength: 4096}
    Stream:
      type: object
      required: [stream_id, iss, aud, events_supported, events_delivered, delivery]
      properties:
        <<: *streamWishes
        stream_id: {type: string}
        iss: {type: string}
        aud: {type: array, items: {type: string}}
        events_supported: {type: array, items: {type: string}}
        events_delivered: {type: array, items: {type: string}}
    Action: {type: string, enum: [revoke, block, unblock, unlock, move, reset, undo, reopen, endProbation, erase, download, deny], x-go: Action}
    Steps: {type: array, items: {$ref: "#/components/schemas/Action"}, description: In the order in which they are carried out.}
    Ban:
      x-go: Ban
      type: object
      description: Give exactly one of ipAddress and deviceId.
      required: [seconds]
      additionalProperties: false
      properties:
        <<: *sourceProperties
        seconds: {type: integer, minimum: 60, maximum: 31622400}
    Wish:
      type: object
      required: [action]
      additionalProperties: false
      properties:
        action: {$ref: "#/components/schemas/Action"}
        also:
          x-go: "[]string"
          type: array
          items: {$ref: "#/components/schemas/Action"}
          description: More steps of the same job. These can be joined, and are carried out in this order - move, undo or reset, unlock, reopen, unblock.
        denial: {allOf: [$ref: "#/components/schemas/Ban"], description: "For deny, which takes no accounts.", x-go: "*Ban"}
        phoneNumber: {type: string, description: "For move, which takes one account."}
        reason: {type: string, maxLength: 512, description: Only a preview may lack it.}
        accounts:
          type: array
          maxItems: 500
          description: More than one needs an investigator, and then numbers and emails are shown masked.
          items:
            x-go: Target
            type: object
            required: [userId]
            additionalProperties: false
            properties: &targetProperties
              userId: {type: string, format: uuid}
              undoSince: {type: string, format: date-time, description: For undo.}
              sessionId: {type: string, format: uuid, description: For endProbation.}
    Request:
      x-go: Request
      type: object
      required: [id, action, steps, status, reason, askedBy, askedAt, expiresAt, accounts]
      properties:
        id: {type: string, format: uuid, x-go: id.Request}
        action: {$ref: "#/components/schemas/Action"}
        steps: {$ref: "#/components/schemas/Steps"}
        denial: {$ref: "#/components/schemas/Ban"}
        reach: {$ref: "#/components/schemas/Reach"}
        status: {type: string, enum: [Waiting, Running, Done, Incomplete, Declined, Expired], x-go: RequestStatus, x-go-names: [Waiting, Running, Done, Incomplete, Declined, Lapsed]}
        reason: {type: string}
        phoneNumber: {type: string}
        askedBy: {$ref: "#/components/schemas/Person"}
        askedAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time}
        decidedBy: {$ref: "#/components/schemas/Person"}
        decidedAt: {type: string, format: date-time}
        note: {type: string, description: "Why it was declined, or has expired early."}
        caller: {allOf: [$ref: "#/components/schemas/CallerCheck"], description: "How far the asker had verified the caller, in a request for one account that needs a supervisor. It is given when one request is read.", x-go: "*Caller"}
        seen: {type: string, description: Stands for the accounts as their effects show them. An approval repeats it.}
        accounts: {type: array, items: {$ref: "#/components/schemas/RequestAccount"}}
    AuthorizationDetails:
      x-go: "[]events.Act"
      description: The one act that an approval is for (RFC 9396). Texts are single lines without invisible or reordering characters.
      type: array
      minItems: 1
      maxItems: 1
      items:
        oneOf:
          - type: object
            required: [type, amount, currency, payee]
            additionalProperties: false
            properties:
              type: {type: string, enum: [payment]}
              amount: {type: string, pattern: '^(0|[1-9]\d{0,17})(\.\d{1,18})?$', description: Above zero., example: "1250.50"}
              currency: {type: string, pattern: "^[A-Z]{3}$"}
              payee:
                type: object
                required: [name, account]
                additionalProperties: false
                properties: {name: {type: string, minLength: 1, maxLength: 140}, account: {type: string, minLength: 1, maxLength: 70}}
          - type: object
            required: [type, text]
            additionalProperties: false
            properties:
              type: {type: string, enum: [action]}
              text: {type: string, minLength: 1, maxLength: 500}
    Approval:
      x-go: Approval
      type: object
      description: Show the client's name, the details and any binding message, since those are what she signs.
      required: [id, clientId, clientName, authorizationDetails, askedAt, expiresAt, methods, statement]
      properties:
        id: {type: string, x-go: id.Approval}
        clientId: {type: string, description: It is pin-console if support is verifying a caller., x-go: events.App}
        clientName: {type: string}
        authorizationDetails: {$ref: "#/components/schemas/AuthorizationDetails"}
        bindingMessage: {type: string, description: "What the client shows or says too, so that she can compare."}
        askedAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time}
        methods: {type: array, items: {$ref: "#/components/schemas/SignInMethod"}, description: "The proofs that she can give it with, the best first."}
        statement: {type: string, description: All of the above as canonical JSON. Its SHA-256 is the passkey's challenge.}
        passkeyOptions: {allOf: [$ref: "#/components/schemas/WebAuthnJSON"], description: "For navigator.credentials.get, if she has a passkey.", x-go: json.RawMessage}
    CallerCheck:
      x-go: Caller
      type: object
      required: [status]
      properties:
        status:
          type: string
          description: Denied means that the owner says she did not ask for it or, within the last hour, for anyone's, and Used that an earlier request has had the verification.
          enum: [NotAsked, Waiting, Verified, Used, Declined, Denied, Cancelled, Expired]
          x-go: CallerStatus
          x-go-names: [CallerNotAsked, CallerWaiting, CallerVerified, CallerUsed, CallerDeclined, CallerDenied, CallerCancelled, CallerExpired]
        number: {type: string, description: "What the agent reads out, while it waits."}
        askedAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time, description: "Until when she can answer, or a request can use her answer."}
        verified: {type: object, required: [approvedAt, method, factorAge, deviceTrustAge], properties: *assentProperties, x-go: "*events.Assent"}
    RequestAccount:
      x-go: RequestAccount
      type: object
      required: [userId]
      properties:
        <<: *targetProperties
        owner:
          x-go: "*Owner"
          type: object
          description: Whose the account is. It is given when one request is read that no longer waits.
          required: [phoneNumber, firstName]
          properties: &ownerProperties {phoneNumber: {type: string}, firstName: {type: string}}
        conflicts:
          type: array
          description: The other requests that are still to change the account.
          items: {type: object, x-go: Conflict, required: [id, steps], properties: {id: {type: string, format: uuid, x-go: id.Request}, steps: {$ref: "#/components/schemas/Steps"}}}
        effect:
          x-go: "*Effect"
          type: object
          description: What the action would do now.
          required: [phoneNumber, firstName, lastSignInAt, changes, endsSessions]
          properties:
            <<: *ownerProperties
            lastSignInAt: {type: string, format: date-time, nullable: true}
            changes:
              type: array
              items: {type: object, x-go: Difference, required: [setting, from, to], properties: {setting: {type: string}, from: {type: string}, to: {type: string}}}
            endsSessions: {type: integer}
            trusts: {$ref: "#/components/schemas/Device"}
            remaining: &settings {type: array, items: {$ref: "#/components/schemas/Setting"}}
            refusal: {type: string, description: The error code with which a step would fail. The changes are those of the other steps., x-go: fault.Code}
            notDone: {$ref: "#/components/schemas/Steps"}
            takenBy: {type: string, format: uuid, description: "The account that has the number of a move, or has left it lately.", x-go: id.User}
            unknown: {type: boolean, description: The history for an undo could not be read in time. It can be approved all the same.}
            barredSince: {type: boolean, description: "The account was blocked or closed after the request, which will therefore not open it."}
            changedSince: {type: boolean, description: The account is no longer as the asker saw it.}
        result:
          x-go: "*Result"
          type: object
          description: It was done in full unless there is a refusal.
          required: [revokedSessionsCount]
          properties:
            revokedSessionsCount: {type: integer}
            status: {$ref: "#/components/schemas/UserStatus"}
            undone: *settings
            remaining: *settings
            refusal: {type: string, x-go: fault.Code}
            notDone: {$ref: "#/components/schemas/Steps"}
