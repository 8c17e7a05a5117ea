-- Letter the headings of class `appendix-section`, which Quarto does only in books.

local letters = {} -- by the identifier of an appendix, or of a heading inside one
local appendices, letter = 0, nil

local function heading(header)
  if header.level == 1 then
    letter = nil
    if header.classes:includes("appendix-section") then
      letter = string.char(string.byte("A") + appendices)
      appendices = appendices + 1
      local number = pandoc.Span(letter .. ".", { class = "header-section-number" })
      header.content = pandoc.Inlines({ number, pandoc.Space() }) .. header.content
    end
  end
  if letter then
    letters[header.identifier] = letter
    header.classes:insert("unnumbered")
    return header
  end
end

local function reference(cite)
  local id = cite.citations[1].id
  if letters[id] and #cite.citations == 1 then
    return pandoc.Link("Appendix\u{a0}" .. letters[id], "#" .. id, "", { class = "quarto-xref" })
  end
end

return { { Header = heading }, { Cite = reference } }
