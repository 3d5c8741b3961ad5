import type { Entries } from "./entries.ts";

export const account: Entries = {
  "30 days": ["30 天", "30 天"],
  "90 days": ["90 天", "90 天"],
  "A year": ["一年", "一年"],
  Never: ["永不", "永不"],
  "Your password is changed, and you are signed out everywhere else.": [
    "密码已更改，其他设备上的登录均已退出。",
    "密碼已變更，其他裝置皆已登出。",
  ],
  Language: ["语言", "語言"],
  "For this browser. It does not change the language that agents answer in.": [
    "仅用于此浏览器，不影响智能体回答所用的语言。",
    "僅適用於此瀏覽器，不影響代理回答所用的語言。",
  ],
  "Current password": ["当前密码", "目前的密碼"],
  "New password": ["新密码", "新密碼"],
  "Change the password": ["更改密码", "變更密碼"],
  "API tokens": ["API 令牌", "API 權杖"],
  "For scripts. A token acts as you, with the rights that you have at the time.": [
    "供脚本使用。令牌以你的身份行事，权限与你当时的权限相同。",
    "供指令碼使用。權杖會以你的身分運作，權限與你當下的權限相同。",
  ],
  "Never expires": ["永不过期", "永不到期"],
  "Expired {day}": ["已于 {day} 过期", "已於 {day} 到期"],
  "Expires {day}": ["{day} 过期", "{day} 到期"],
  "Last used {day}": ["上次使用：{day}", "上次使用：{day}"],
  "Never used": ["从未使用", "從未使用"],
  "Revoke {name}": ["撤销 {name}", "撤銷 {name}"],
  "The new token": ["新令牌", "新權杖"],
  "Copy it now: Stoa keeps only its hash. Send it as {code}": [
    "请立即复制：Stoa 只保存它的哈希值。发送方式为 {code}",
    "請立即複製：Stoa 只保留它的雜湊值。傳送方式為 {code}",
  ],
  "What will use it": ["用途", "用途"],
  "Nightly build": ["每夜构建", "每夜建置"],
  Expires: ["有效期", "有效期限"],
  "Create a token": ["创建令牌", "建立權杖"],
  "Join Stoa": ["加入 Stoa", "加入 Stoa"],
  "Set a new password": ["设置新密码", "設定新密碼"],
  "You are invited as an admin.": ["你受邀成为管理员。", "你受邀成為管理員。"],
  "You are invited as a {role}.": ["你受邀成为{role}。", "你受邀成為{role}。"],
  "It ends your other sign-ins and your API tokens.": [
    "你的其他登录和 API 令牌将随之失效。",
    "你的其他登入和 API 權杖將隨之失效。",
  ],
  "You are signed in as {name}. Going on signs this browser in as {email} instead.": [
    "你当前以 {name} 的身份登录。继续后，此浏览器将改为以 {email} 登录。",
    "你目前以 {name} 的身分登入。繼續後，此瀏覽器將改以 {email} 登入。",
  ],
  "Set the password": ["设置密码", "設定密碼"],
  admin: ["管理员", "管理員"],
  member: ["成员", "成員"],
  viewer: ["查看者", "檢視者"],
  "Single sign-on failed. Try again; the server's log has the details.": [
    "单点登录失败。请重试；详情见服务器日志。",
    "單一登入失敗。請再試一次；詳情請見伺服器記錄。",
  ],
  "This link needs an account.": ["此链接需要账号。", "此連結需要帳號。"],
  "No account, or lost your password? An admin can make you a link.": [
    "没有账号或忘记密码？管理员可以为你生成链接。",
    "沒有帳號或忘記密碼？管理員可以為你產生連結。",
  ],
  "Continue with {name}": ["使用 {name} 继续", "使用 {name} 繼續"],
  or: ["或", "或"],
  "This account has been deactivated. Ask an admin.": ["此账号已停用。请联系管理员。", "此帳號已停用。請洽管理員。"],
  "Stoa has no account for you. Ask an admin for an invitation.": [
    "Stoa 中没有你的账号。请向管理员索取邀请。",
    "Stoa 中沒有你的帳號。請向管理員索取邀請。",
  ],
  "Your provider did not confirm that your email address is verified. Ask an admin: the server's log says what to change.":
    [
      "身份提供方未确认你的邮箱已验证。请联系管理员：服务器日志说明了需要修改的设置。",
      "身分提供者未確認你的電子郵件地址已驗證。請洽管理員：伺服器記錄說明了需要修改的設定。",
    ],
  "Your provider sent no email address. Ask an admin to add one to your account there.": [
    "身份提供方没有提供邮箱。请联系管理员为你在那里的账号添加邮箱。",
    "身分提供者沒有提供電子郵件地址。請洽管理員為你在該處的帳號新增地址。",
  ],
  "An account has your email address, but your provider has not verified it. Sign in with your password.": [
    "已有账号使用你的邮箱，但身份提供方尚未验证该邮箱。请用密码登录。",
    "已有帳號使用你的電子郵件地址，但身分提供者尚未驗證該地址。請用密碼登入。",
  ],
  "The provider did not let you in.": ["身份提供方拒绝了你的登录。", "身分提供者拒絕了你的登入。"],
  "That is not your current password.": ["当前密码不正确。", "目前的密碼不正確。"],
  "This account has no password. An admin can make a link that sets one.": [
    "此账号没有密码。管理员可以生成设置密码的链接。",
    "此帳號沒有密碼。管理員可以產生設定密碼的連結。",
  ],
  "Too many attempts. Wait a minute, then try again.": [
    "尝试次数过多。请一分钟后重试。",
    "嘗試次數過多。請一分鐘後再試。",
  ],
  "That email and password do not match an account.": ["邮箱或密码不正确。", "電子郵件或密碼不正確。"],
  "The provider cannot be reached. The server's log has the details.": [
    "无法连接身份提供方。详情见服务器日志。",
    "無法連線到身分提供者。詳情請見伺服器記錄。",
  ],
  "The password was not changed. Use 8 to 128 characters.": [
    "密码未更改。请使用 8 到 128 个字符。",
    "密碼未變更。請使用 8 到 128 個字元。",
  ],
  "Signing out failed.": ["退出登录失败。", "登出失敗。"],
  "Name|person": ["姓名", "姓名"],
};
